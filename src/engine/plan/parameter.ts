// A kernel's parameter has two faces: what a launch gives for it, and what the kernel's body sees.

import type { Deferred } from './deferred.js';
import type { PlanBuffer } from './layout.js';

/** A launch's buffers and numbers, by the names that the compiled kernel knows them by. */
export type Bindings = Map<string, PlanBuffer | number | Deferred<number>>;

/** `Form` is plain data about the argument's structure, such as a dtype. Each new one compiles a kernel. */
export interface Parameter<Argument, View, Form = unknown> {
  bind(name: string, argument: Argument, bindings: Bindings): Form;
  open(name: string, form: Form): View;
}

export type AnyParameter = Parameter<never, unknown>;

export type ParameterSet = Readonly<Record<string, AnyParameter>>;

type ArgumentOf<P> = P extends { bind(name: string, argument: infer Argument, bindings: Bindings): unknown }
  ? Argument
  : never;

type OptionalNames<P> = { [Name in keyof P]: undefined extends ArgumentOf<P[Name]> ? Name : never }[keyof P];

/** What a launch gives for a parameter, or for a set of them. */
export type Given<P> = P extends AnyParameter
  ? ArgumentOf<P>
  : { readonly [Name in Exclude<keyof P, OptionalNames<P>>]: ArgumentOf<P[Name]> } & {
      readonly [Name in OptionalNames<P>]?: ArgumentOf<P[Name]>;
    };

/** What a kernel sees of a parameter, or of a set of them. */
export type Seen<P> = P extends AnyParameter ? ReturnType<P['open']> : { readonly [Name in keyof P]: Seen<P[Name]> };

/** Refuses names that the kernel does not declare, even those that a spread brings. */
export type Exactly<Arguments, P> = Arguments & { readonly [Name in Exclude<keyof Arguments, keyof P>]: never };

/** Several parameters as one, for what kernels have in common. */
export function group<P extends ParameterSet>(members: P): Parameter<Given<P>, Seen<P>> {
  const entries = Object.entries(members);
  return {
    bind: (name, argument, bindings) =>
      entries.map(([key, member]) => member.bind(`${name}.${key}`, (argument as Record<string, never>)[key], bindings)),
    open: (name, forms: unknown[]) =>
      Object.fromEntries(
        entries.map(([key, member], at) => [key, member.open(`${name}.${key}`, forms[at])]),
      ) as Seen<P>,
  };
}

/** Each length compiles a kernel. */
export function list<Argument, View>(member: Parameter<Argument, View>): Parameter<readonly Argument[], View[]> {
  return {
    bind: (name, items, bindings) => items.map((item, at) => member.bind(`${name}.${at}`, item, bindings)),
    open: (name, forms: unknown[]) => forms.map((form, at) => member.open(`${name}.${at}`, form)),
  };
}

/** Leaving it out compiles another kernel, whose body sees `undefined`. */
export function optional<Argument, View>(
  member: Parameter<Argument, View>,
): Parameter<Argument | undefined, View | undefined> {
  return {
    bind: (name, argument, bindings) => (argument === undefined ? [] : [member.bind(name, argument, bindings)]),
    open: (name, forms: unknown[]) => (forms.length === 0 ? undefined : member.open(name, forms[0])),
  };
}

/** The same parameter, which the body sees as something made from it. */
export function seenAs<Argument, Inner, View>(
  inner: Parameter<Argument, Inner>,
  make: (inner: Inner) => View,
): Parameter<Argument, View> {
  return { bind: inner.bind, open: (name, form) => make(inner.open(name, form)) };
}

/** The same parameter, for which a launch gives something that its argument follows from. */
export function givenAs<Argument, Inner, View>(
  inner: Parameter<Inner, View>,
  convert: (argument: Argument) => Inner,
): Parameter<Argument, View> {
  return { bind: (name, argument, bindings) => inner.bind(name, convert(argument), bindings), open: inner.open };
}
