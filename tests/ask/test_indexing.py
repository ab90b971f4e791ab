import numpy as np

from idiomary.ask.components import Component, Trait
from idiomary.ask.indexing import GlossaryBuilder, called_only


def test_names_added_at_once_equal_those_added_one_by_one():
    libraries, words = ["numpy", "os", "größe_lib"], ["fromFile", "get_cwd2", "读取文件"]
    builder, keys = GlossaryBuilder(), []
    for file, (library, word) in enumerate(zip(libraries, words, strict=True)):
        builder.add_component(file, component := Component(library, "", word, traits=Trait.UNDEFINED))
        keys.append(component.key)
    assert called_only(libraries, words, np.array(keys, np.uint64)).arrays() == builder.build().arrays()
