// Kernels that still bind by name. This file goes with the last of them.

import type { Value } from '../../kernel/value.js';
import type { Deferred } from './deferred.js';
import type { PlanBuffer } from './layout.js';
import type { Bindings } from './parameter.js';

export type LaunchArguments = Readonly<Record<string, PlanBuffer | number | Deferred<number> | readonly number[]>>;

export interface LegacyItemKernel<Variant = undefined> {
  readonly name: string;
  item(index: Value, variant: Variant): void;
  readonly parameters?: undefined;
}

export interface LegacyKernel<Variant = undefined> {
  readonly name: string;
  readonly groupSize?: number | ((variant: Variant) => number);
  body(variant: Variant): void;
  readonly parameters?: undefined;
}

export interface LegacyLauncher {
  launch<V>(kernel: LegacyKernel<V>, variant: V, groups: number, args: LaunchArguments): void;
  forEach<V>(kernel: LegacyItemKernel<V>, variant: V, count: number, args: LaunchArguments, cost?: number): void;
}

export function bindLegacy(args: unknown, bindings: Bindings): void {
  for (const [name, value] of Object.entries(args as LaunchArguments)) {
    if (Array.isArray(value)) for (const [at, item] of value.entries()) bindings.set(`${name}#${at}`, item);
    else bindings.set(name, value as number);
  }
}
