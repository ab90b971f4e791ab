import networkx as nx
import pytest

torch = pytest.importorskip("torch")
paper = pytest.importorskip("benchmarks.neural.paper")

KITE = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4)])


def batch(*graphs, size=6):
    """Each graph is its labels and its edges."""
    labels = torch.full((len(graphs), size), paper.PADDING)
    adjacency = torch.zeros((len(graphs), size, size), dtype=torch.bool)
    for number, (own, edges) in enumerate(graphs):
        labels[number, : len(own)] = torch.tensor(own)
        for first, second in edges:
            adjacency[number, first, second] = adjacency[number, second, first] = True
    return paper.Neighbourhoods(labels, adjacency)


@pytest.fixture
def model():
    torch.manual_seed(0)
    return paper.PaperModel(torch.nn.Embedding(5, 16), width=16, layers=2)


def test_structural_features_agree_with_networkx():
    anchor, degree, clustering, rank = paper.structure(batch(([0] * 5, KITE.edges)))[0, :5].T.tolist()
    assert anchor == [1, 0, 0, 0, 0]
    assert degree == [2, 2, 3, 2, 1]
    assert clustering == pytest.approx(list(nx.clustering(KITE).values()))
    assert rank == pytest.approx(list(nx.pagerank(KITE).values()), abs=1e-3)


def test_energy_counts_only_what_the_query_exceeds():
    assert paper.energy(torch.tensor([3.0, 1.0, 2.0]), torch.tensor([1.0, 5.0, 1.0])) == 5


def test_the_loss_spares_negatives_beyond_the_margin():
    energies = torch.tensor([0.5, paper.MARGIN - 0.25, paper.MARGIN + 9])
    assert paper.margin_loss(energies, torch.tensor([True, False, False])) == pytest.approx(0.25)


def test_an_embedding_depends_on_the_anchor_but_not_on_numbering_or_batch(model):
    path = [(0, 1), (1, 2)]
    alone = model(batch(([0, 1, 2], path), size=3))[0]
    _, renumbered, reanchored = model(
        batch(([4] * 5, KITE.edges), ([0, 2, 1], [(0, 2), (2, 1)]), ([2, 1, 0], path))
    )
    assert torch.allclose(alone, renumbered, atol=1e-5)
    assert not torch.allclose(alone, reanchored, atol=1e-2)


def test_it_learns_an_order_and_a_threshold(model):
    edge = [(0, 1)]
    graphs = batch(
        ([0, 1, 2], [(0, 1), (0, 2)]), ([0, 1], edge), ([0, 2], edge), ([0, 3], edge), ([1, 0], edge)
    )
    truth = torch.tensor([True, True, False, False])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(60):
        embeddings = model(graphs)
        energies = paper.energy(embeddings[1:], embeddings[0])
        optimiser.zero_grad()
        model.loss(energies, truth).backward()
        optimiser.step()
    assert model.predict(energies).tolist() == truth.tolist()
    assert energies[:2].max() < 0.1 < paper.MARGIN <= energies[2:].min()
