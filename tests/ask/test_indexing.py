import numpy as np

from idiomary.ask.components import Component, Trait, key
from idiomary.ask.indexing import GlossaryBuilder, called_only
from idiomary.languages import DEFAULT


def test_names_added_at_once_equal_those_added_one_by_one():
    libraries, words = ["numpy", "os", "größe_lib"], ["fromFile", "get_cwd2", "读取文件"]
    builder, keys = GlossaryBuilder(), []
    for file, (library, word) in enumerate(zip(libraries, words, strict=True)):
        builder.add_component(file, Component(library, "", word, traits=Trait.UNDEFINED), DEFAULT.conventions)
        keys.append(key(library, word))
    assert (
        called_only(libraries, words, np.array(keys, np.uint64), DEFAULT.conventions).arrays()
        == builder.build().arrays()
    )
