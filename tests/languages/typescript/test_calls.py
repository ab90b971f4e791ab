"""What each call is a call of. A line that ends in a comment names the API of its last call."""

import inspect
import re

import pytest

from idiomary.languages import LANGUAGES

TYPESCRIPT = LANGUAGES["typescript"]

SHOP = """
    export class Cart { add(): this { return this } get lines() { return [new Line()] } }
    export class Line { total(): number { return 1 } }
    export const isCart = (value: unknown): value is Cart => true;
    export async function load(): Promise<Cart> { return new Cart() }
    export default function () { return new Line() }
    """
HEAD = 'import line, { Cart, Line, isCart, load } from "shop";\n'

CASES = {
    "chains.ts": """
        new Cart().add().lines[0].total();  // shop.Line.total
        line().total();  // shop.Line.total
        new Cart().lines.map((each) => each.total())[0].toFixed();  // Number.toFixed
        for (const [name, cart] of new Map<string, Cart>()) cart.add();  // shop.Cart.add
        const [first, second] = await Promise.all([load(), line()]);
        second.total();  // shop.Line.total
        load().then(({ lines: [one] }) => one.total());  // shop.Line.total
        (await import("shop")).load();  // shop.load
        (1n).toString();  // BigInt.toString
        Array.prototype.slice.call([]);  // Function.call
        """,
    "types.ts": """
        type Options<T> = { pick(): T; each?: (item: T) => void } & Record<string, Line>;
        type Loaded = Awaited<ReturnType<typeof load>>;
        function f<C extends Cart>(a: Partial<Options<C>>, b: Loaded, c: readonly Line[]) {
          a.pick();  // p.Options.pick
          a.pick().add();  // shop.Cart.add
          a.other.total();  // shop.Line.total
          b.add();  // shop.Cart.add
          c.at(0);  // Array.at
        }
        const options: Options<Cart> = { each: (cart) => cart.add() };  // shop.Cart.add
        class Till {
          constructor(private cart: Cart) {}
          pay = () => this.cart.add();  // shop.Cart.add
        }
        """,
    "narrowing.ts": """
        function f(a: unknown, b: unknown, c: string | Line[]) {
          if (a instanceof Line) a.total();  // shop.Line.total
          a.total();  // nothing
          if (!isCart(b)) return;
          b.add();  // shop.Cart.add
          if (Array.isArray(c)) c[0].total();  // shop.Line.total
        }
        """,
    "scopes.ts": """
        function f() {
          const later = () => load();  // nothing
          const load = () => 1;
          { var cart = new Cart(); }
          cart.add();  // shop.Cart.add
          using held = new Line();
          held.total();  // shop.Line.total
        }
        class Till extends Cart {
          pay() { [1].forEach(function () { this.add() }) }  // nothing
          static make() { return new this().keys() }  // nothing
        }
        """,
    "node.ts": """
        import { createServer } from "node:http";
        import Emitter from "events";
        import { promises } from "fs";
        new Emitter().emit("a");  // events.EventEmitter.emit
        createServer().on("connection", (socket) => socket.setNoDelay());  // net.Socket.setNoDelay
        createServer().on("request", (_, response) => response.writeHead());  // http.ServerResponse.writeHead
        promises.readFile("a");  // fs/promises.readFile
        globalThis.setTimeout(f);  // setTimeout
        """,
    "commonjs.js": """
        const { posix: { join } } = require("path");
        function Till() { this.carts = new Set() }
        Till.prototype.pay = function () { this.carts.clear() };  // Set.clear
        new Till().pay();  // p.Till.pay
        exports.open = () => new Till();
        module.exports.open().pay();  // p.Till.pay
        join("a");  // path.join
        """,
    "comments.js": """
        /** @typedef {import("shop").Cart} Basket */
        /**
         * @param {?Array.<Basket>} carts
         * @returns {Line}
         */
        function f(carts, other) {
          carts[0].add();  // shop.Cart.add
          /** @type {Line} */ (other).total();  // shop.Line.total
        }
        f().total();  // shop.Line.total
        """,
    "lacking.ts": """
        export type * from "shop";
        interface Box<in out T> {
          (a: T): Cart
          <U>(a: U, b: U): Line
        }
        function f(box: Box<1>, lines: import("shop").Line[]) {
          box(1, 2).total();  // shop.Line.total
          lines[0].total();  // shop.Line.total
        }
        """,
}


@pytest.mark.parametrize("path", CASES)
def test_calls_resolve(path):
    text = HEAD + inspect.cleandoc(CASES[path])
    analysis = TYPESCRIPT.analyse(text, "p", path)
    outlines = {
        "p": analysis.outline,
        "shop": TYPESCRIPT.analyse(inspect.cleandoc(SHOP), "shop", "a.ts").outline,
    }
    resolver = TYPESCRIPT.resolver(outlines.get, lambda _: "", TYPESCRIPT.conventions)
    found = {}
    for call in sorted(
        analysis.calls,
        key=lambda call: analysis.graph.text(call.node).rfind(call.word) + analysis.graph.span(call.node)[0],
    ):
        line = text.count("\n", 0, analysis.graph.span(call.node)[1])
        found[line] = next(iter(resolver.apis(call.reference)), "nothing").removeprefix("builtins.")
    wanted = {
        n: match[1] for n, line in enumerate(text.split("\n")) if (match := re.search(r"// (.*)", line))
    }
    assert {line: found.get(line, "nothing") for line in wanted} == wanted
    assert not analysis.error_line


def test_broken_code_is_read_as_far_as_it_can_be():
    analysis = TYPESCRIPT.analyse("JSON.parse(a);\nlet = = ;\nJSON.stringify(a);", "p", "a.ts")
    assert (analysis.error_line, [call.word for call in analysis.calls]) == (2, ["parse", "stringify"])


def test_a_generated_union_is_not_too_deep():
    text = "type Icon = " + " | ".join(f"'i{number}'" for number in range(15_000))
    assert "p.Icon" in TYPESCRIPT.analyse(text, "p", "a.ts").outline.types
