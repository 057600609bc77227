// Union-find over runs. A parent always precedes its child in row order, so a region's root is its first run.

import { param } from '../../engine/index.js';
import {
  breakIf,
  constant,
  forRange,
  loop,
  type Memory,
  max,
  min,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { DIRECTIONS } from './links.js';
import { forEachBit, Runs, SPAN, SPAN_SHIFT } from './spans.js';

/** A root that is no run, and precedes them all. It has no slot. */
export const ANCHOR = -1;

export interface ForestParts {
  /** A word for each span. */
  readonly spans: Memory;
  /** For each run: its parent, and for a root the pixels under it. */
  readonly parents: Memory;
  readonly sizes: Memory;
  /** From a span's slot for one run to its slot for the next; at least the number of spans. */
  readonly layerLength: Value;
  readonly spansPerRow: Value;
  /** No other thread touches the same trees, so no atomics are needed. */
  readonly exclusive?: boolean;
  /** In shared memory, where atomics are cheap enough to use for every contended access. */
  readonly isShared?: boolean;
  /** Trees may hang from `ANCHOR`. */
  readonly hasAnchor?: boolean;
}

export class Forest {
  readonly parts: ForestParts;

  constructor(parts: ForestParts) {
    this.parts = parts;
  }

  /** The first runs of all spans lie together, then the second runs, so the memory in use is dense. */
  slot(node: Value): Value {
    return node
      .and(SPAN - 1)
      .mul(this.parts.layerLength)
      .add(node.shr(SPAN_SHIFT));
  }

  runs(span: Value): Runs {
    return new Runs(span, this.parts.spans.load(span));
  }

  parent(node: Value): Value {
    const { parents, isShared, hasAnchor } = this.parts;
    if (hasAnchor) return select(node.eq(ANCHOR), node, parents.load(this.slot(max(node, 0))));
    return isShared ? parents.atomicOr(this.slot(node), 0) : parents.load(this.slot(node));
  }

  size(node: Value): Value {
    return this.parts.sizes.load(this.slot(node));
  }

  set(node: Value, parent: Value, size: Value): void {
    this.parts.parents.store(this.slot(node), parent);
    this.parts.sizes.store(this.slot(node), size);
  }

  /** Makes each run of a span a tree of its own. */
  plant(runs: Runs): void {
    this.parts.spans.store(runs.span, runs.word);
    forRange(0, runs.count, (ordinal) => this.set(runs.node(ordinal), runs.node(ordinal), constant(0, 'u32')));
  }

  /** Unites the trees at the ends of a span's links. */
  link(runs: Runs, links: readonly Value[]): void {
    for (const [word, bits] of links.entries()) {
      forEachBit(bits, (position) => {
        const step = ([first, second]: readonly [number, number]): Value =>
          select(position.lt(SPAN), constant(first, 'i32'), second);
        const x = position.and(SPAN - 1);
        const otherX = x.add(step(DIRECTIONS[word].dx));
        const otherSpan = runs.span.add(step(DIRECTIONS[word].dy).mul(this.parts.spansPerRow));
        this.unite(runs.nodeAt(x), this.runs(otherSpan.add(otherX.shr(SPAN_SHIFT))).nodeAt(otherX.and(SPAN - 1)));
      });
    }
  }

  /** Once all trees are united, points a node at its root. Threads that do so together double each other's strides. */
  settle(node: Value): Value {
    const ancestor = variable(this.parent(node));
    loop(() => {
      const next = this.parent(ancestor.get());
      breakIf(next.eq(ancestor.get()));
      this.shorten(node, next);
      ancestor.set(next);
    });
    return ancestor.get();
  }

  grow(root: Value, pixels: Value): void {
    const { sizes, exclusive } = this.parts;
    if (exclusive) sizes.store(this.slot(root), this.size(root).add(pixels));
    else sizes.atomicAdd(this.slot(root), pixels);
  }

  /** Any ancestor is a sound parent, so it does not matter which of several threads' stores lasts. */
  private shorten(node: Value, ancestor: Value): void {
    const { parents, isShared } = this.parts;
    if (isShared) parents.atomicMin(this.slot(node), ancestor);
    else parents.store(this.slot(node), ancestor);
  }

  /** Climbs from both nodes at once, so that their loads overlap, and halves the paths on the way. */
  unite(first: Value, second: Value): void {
    const { parents, exclusive } = this.parts;
    const [a, b] = [variable(first), variable(second)];
    loop(() => {
      const [late, early] = [max(a.get(), b.get()), min(a.get(), b.get())];
      const [lateParent, earlyParent] = [this.parent(late), this.parent(early)];
      breakIf(lateParent.eq(earlyParent));
      b.set(earlyParent);
      const hang = (): void => {
        if (exclusive) parents.store(this.slot(late), earlyParent);
        // If another thread has given the root a parent meanwhile, that parent is what remains to unite.
        const before = exclusive ? late : parents.atomicMin(this.slot(late), earlyParent);
        a.set(select(before.eq(late), earlyParent, before));
      };
      when(lateParent.eq(late), hang, () => {
        const grandparent = this.parent(lateParent);
        when(grandparent.ne(lateParent), () => this.shorten(late, grandparent));
        a.set(grandparent);
      });
      breakIf(a.get().eq(earlyParent));
    });
  }
}

/** The whole image's forest, for a kernel that changes these parts of it. */
export function forestWriting(
  writes: readonly ('spans' | 'parents' | 'sizes')[],
  { exclusive = false, hasAnchor = false } = {},
) {
  const part = (name: (typeof writes)[number], element: 'i32' | 'u32') =>
    writes.includes(name) ? param.output(element) : param.input(element);
  const parts = param.group({
    spans: part('spans', 'u32'),
    parents: part('parents', 'i32'),
    sizes: part('sizes', 'u32'),
    layerLength: param.i32,
    spansPerRow: param.i32,
  });
  return param.seenAs(parts, (seen) => new Forest({ ...seen, exclusive, hasAnchor }));
}

export const FOREST = forestWriting([]);
