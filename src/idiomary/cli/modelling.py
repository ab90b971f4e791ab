"""The commands that make and apply a model: `train` and `embed`."""

import os
from argparse import Namespace
from pathlib import Path

from idiomary.cli.options import FOUND, Commands, add_command, open_engine
from idiomary.cli.terminal import progress_bar, say
from idiomary.errors import InvalidRequest


def register(commands: Commands) -> None:
    parser = add_command(commands, "embed", embed)
    parser.add_argument(
        "--model", metavar="FILE", help="a trained model (default: the one that Idiomary ships)"
    )
    parser = add_command(commands, "train", train)
    parser.add_argument("output", metavar="FILE", type=Path, help="where to save the model")
    parser.add_argument("--encoder", metavar="NAME", help="a transformers model, by hub name or folder")
    parser.add_argument("--start", metavar="FILE", help="go on from this model, which needs no encoder")
    parser.add_argument(
        "--hold-out",
        dest="held_out",
        metavar="NAME",
        action="append",
        help="a repository to test on; repeatable",
    )
    parser.add_argument(
        "--apis", metavar="N", type=int, help="how many of the most widely called APIs to learn from"
    )
    parser.add_argument(
        "--epochs", metavar="N", type=int, help="how many passes to make over the training pairs"
    )
    parser.add_argument("--seed", metavar="N", type=int, help="for all random choices")


def embed(options: Namespace) -> int:
    """Add embeddings to an index, or replace them with another model's."""
    with progress_bar() as progress:
        name = open_engine(options).embed(options.model, progress=progress)
    say(f"The index has the embeddings of model {name}.")
    return FOUND


def train(options: Namespace) -> int:
    """Train a matcher model on the index, and test it on repositories that are held out."""
    from idiomary.engine.indexing.training import Training

    folder = options.output.absolute().parent
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK) or options.output.is_dir():
        raise InvalidRequest(f"cannot save a model as {options.output}; name a file in a writable folder")
    names = ("encoder", "held_out", "apis", "epochs", "seed", "start")
    settings = Training(**{name: value for name in names if (value := getattr(options, name)) is not None})
    with progress_bar() as progress:
        model = open_engine(options).train(settings, progress=progress)
    model.save(options.output)
    marks, held_out = model.card["marks"], ", ".join(model.card["held_out"])
    say(f"Saved model {model.name}. On {marks['patterns']:,} patterns grown in {held_out}:")
    for language, own in model.card["marks_by_language"].items():
        figures = (f"{name} {own[name]:.3f}" for name in ("recall", "precision", "rank_correlation"))
        say(f"{language}: {', '.join(figures)}")
    return FOUND
