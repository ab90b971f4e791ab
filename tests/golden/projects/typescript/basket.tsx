import { EventEmitter } from "node:events";
import { readFile } from "node:fs/promises";
import { useEffect, useState } from "react";
import { Button } from "@acme/ui";

/** Reads the items in a file. */
export async function load(path: string): Promise<string[]> {
  console.log("loading");
  const text = await readFile(path, "utf8");
  const data = JSON.parse(text);
  console.log("loaded");
  return data.items;
}

export async function order(items: string[]) {
  console.log("ordering");
  try {
    const response = await fetch("/orders", {
      method: "POST", // the server makes the number
      body: JSON.stringify(items),
    });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.json();
  } finally {
    console.log("done");
  }
}

export function Basket({ items }: { items: string[] }) {
  const [seconds, setSeconds] = useState(0);
  const count = items.length;
  useEffect(() => {
    const timer = setInterval(() => setSeconds((before) => before + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <section>
      <h1>Your basket</h1>
      <p>It's been {seconds} seconds.</p>
      <p>You have {count} items.</p>
      {/* the only control */}
      <Button variant="primary" onClick={() => order(items)}>
        Order
      </Button>
      <p>Orders are sent at once.</p>
      <p>They cannot be changed.</p>
    </section>
  );
}

export class Till extends EventEmitter {
  private prices = new Map<string, number>();

  constructor(private readonly started = Date.now()) {
    super();
  }

  price(item: string, amount: number) {
    this.prices.set(item, amount);
    this.emit("priced", item);
  }
}
