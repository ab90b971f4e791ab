"""A library and an application in two repositories, as a user asks about them."""

import pytest

KIT = {
    "package.json": '{"name": "@acme/kit", "main": "dist/index.js"}',
    "src/index.ts": 'export * from "./parts";\nexport { default as Panel } from "./parts/Card";',
    "src/parts/index.ts": 'export * from "./store";',
    "src/parts/Card.tsx": """
        import { memo } from "react";
        import { connect } from "./store";

        function Card() {
          const store = connect({ retries: 2 });
          store.close();
        }
        export default memo(Card);
        """,
    "src/parts/store.ts": """
        export interface Store { close(): void }
        export const tracked = (target: unknown) => {};

        /** Opens a connection to the inventory. */
        export const connect = traced((options: { retries?: number }) => {});
        """,
}
APP = {
    "page.tsx": """
        import { Panel, Store, connect, tracked } from "@acme/kit";

        @tracked
        export class Memory implements Store {
          close() {}
        }
        export const page = (store: Store) => <Panel title="a" onClose={() => connect({})} />;
        """
}


@pytest.fixture
def engine(indexed):
    return indexed(kit=KIT, app=APP)


def test_every_kind_of_use_is_found_by_the_public_name(engine):
    def uses(api):
        return [(use.path, use.line, use.kind) for use in engine.uses(api).uses]

    assert uses("@acme/kit.tracked") == [("page.tsx", 3, "decorator")]
    assert uses("@acme/kit.Store") == [("page.tsx", 4, "subclass"), ("page.tsx", 7, "reference")]
    assert uses("@acme/kit.Store.close") == [("page.tsx", 5, "override")]
    assert uses("<Panel>") == [("page.tsx", 7, "call"), ("src/parts/Card.tsx", 8, "reference")]
    assert uses("@acme/kit/parts/Card.Card") == uses("<Panel>")
    assert uses("Panel(title=)") == [("page.tsx", 7, "call")]
    assert uses("connect(retries=2)") == [("src/parts/Card.tsx", 5, "call")]


def test_an_example_imports_from_the_entry_point(engine):
    answer = engine.search("connect", repositories=["kit"])
    assert answer.apis[0].api == "@acme/kit.connect"
    assert answer.idioms[0].imports == ['import { connect } from "@acme/kit";']
    assert "const store = connect({ retries: 2 });\n  store.close();" in answer.idioms[0].code


def test_a_function_that_a_call_makes_is_an_answer(engine):
    assert engine.ask("open a connection to the inventory").matches[0].api == "@acme/kit.connect"
