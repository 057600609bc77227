// A launch's arguments are checked against the kernel's parameters.

import { defineItemKernel, defineKernel, param, type RoutinePlan } from '../../dist/modules/engine/index.js';

declare const plan: RoutinePlan<{ level: number; label: string }>;

const scaling = defineItemKernel({
  name: 'scale',
  parameters: {
    source: param.inputImage,
    target: param.output('f32'),
    level: param.f32,
    limit: param.optional(param.i32),
  },
  item(index, parameters, lanes: number) {
    const { source, target, level } = parameters;
    target.store(index, source.elements.load(index, lanes).mul(level));
    // @ts-expect-error: it is not declared.
    parameters.lvel;
    // @ts-expect-error: it may have been left out.
    parameters.limit.add(1);
  },
});

const ends = { source: plan.input(0), target: plan.output().buffer };
plan.forEach(scaling, 4, 100, { ...ends, level: 2 });
plan.forEach(scaling, 4, 100, { ...ends, level: plan.numbers.get('level'), limit: 3 });
// @ts-expect-error: level is missing.
plan.forEach(scaling, 4, 100, ends);
// @ts-expect-error: a buffer is no number.
plan.forEach(scaling, 4, 100, { ...ends, level: ends.target });
// @ts-expect-error: nor is a string.
plan.forEach(scaling, 4, 100, { ...ends, level: plan.numbers.get('label') });
// @ts-expect-error: a buffer is no image.
plan.forEach(scaling, 4, 100, { ...ends, source: ends.target, level: 2 });
// @ts-expect-error: the variant is a number.
plan.forEach(scaling, 'four', 100, { ...ends, level: 2 });
const spare = { level: 2, limt: 3 };
// @ts-expect-error: a spread brings a name that is not declared.
plan.forEach(scaling, 4, 100, { ...ends, ...spare });

const plain = defineKernel({
  name: 'plain',
  parameters: { band: param.group({ top: param.i32, rows: param.i32 }), target: param.output('i32') },
  body: ({ band, target }) => target.store(band.top, band.rows),
});
plan.launch(plain, undefined, 1, { band: { top: 0, rows: 1 }, target: ends.target });
// @ts-expect-error: a member of the group is missing.
plan.launch(plain, undefined, 1, { band: { top: 0 }, target: ends.target });
