// Per-element functions of complex images: f32 or f64 with two channels, real then imaginary.

import { type PixelContext, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, FLOAT_DTYPES } from '../../image/dtype.js';
import { Image, type ImageAmong } from '../../image/image.js';
import { constant, select } from '../../kernel/index.js';
import { type Complex, complexIn, complexProduct, complexQuotient, scaledBy } from '../../kernel/math/complex.js';
import { hypot } from '../../kernel/math/index.js';
import type { ElementCall } from './call.js';
import { type FormulaVariant, formulaImage, type Operand, valuesAt, withDType } from './formula.js';

/** Of the operations for which a complex number is more than two channels. */
export interface ComplexOptions {
  /** Takes an f32 or f64 image of two channels as real and imaginary parts. */
  readonly complex?: boolean;
}

export function isComplexAsked(check: Checks, { complex }: ComplexOptions): boolean {
  return complex !== undefined && check.boolean('complex', complex);
}

export function checkComplex(check: Checks, name: string, value: unknown): Image {
  const image = check.image(name, value);
  if (image.channels === 2 && FLOAT_DTYPES.includes(image.dtype)) return image;
  const code = image.channels === 2 ? 'INVALID_ARGUMENT' : 'SHAPE_MISMATCH';
  throw check.invalid(name, 'complex: f32 or f64 with two channels, real then imaginary', image, code);
}

/** Its mode says which of `a` and `b` is real. */
type PairVariant = FormulaVariant<{ readonly a: boolean; readonly b: boolean }>;

function ofPair(name: string, cost: number, combine: typeof complexQuotient): PixelFunction<PairVariant> {
  const operandOf = (context: PixelContext<PairVariant>, operand: 'a' | 'b'): Complex => {
    const isReal = context.variant.mode[operand];
    const value = valuesAt({ ...context, at: context.at.withChannels(isReal ? [0] : [0, 1]) })[operand];
    return isReal ? [value, constant(0, value.element)] : complexIn(value.splat(2 * context.at.pixels));
  };
  return {
    name,
    reads: 'same',
    cost,
    worksInF64: ({ working }) => working === 'f64',
    compute(context) {
      const parts = combine(operandOf(context, 'a'), operandOf(context, 'b'), valuesAt(context).scale);
      return context.at.pick(parts).to(context.result.dtype);
    },
  };
}

const PAIRS = {
  multiply: /* @__PURE__ */ ofPair('complex multiply', 8, (a, b, scale) =>
    scale ? scaledBy(complexProduct(a, b), scale) : complexProduct(a, b),
  ),
  divide: /* @__PURE__ */ ofPair('complex divide', 40, complexQuotient),
};

/** A number, or an image of one channel, is real. Two numbers are a complex one. */
function isRealOperand(call: ElementCall, name: string, operand: Operand): boolean {
  if (typeof operand === 'number' || (operand instanceof Image && operand.channels === 1)) return true;
  if (operand instanceof Image) checkComplex(call, name, operand);
  else if (operand.length !== 2) throw call.invalid(name, 'a number, or [real, imaginary]', operand);
  return false;
}

export function complexPair<D extends DType>(
  call: ElementCall,
  operation: keyof typeof PAIRS,
  [a, b]: readonly [Operand, Operand],
  { dtype: asked, scale }: { readonly dtype?: D; readonly scale?: unknown },
): Image<D> {
  const mode = { a: isRealOperand(call, 'a', a), b: isRealOperand(call, 'b', b) };
  const dtype = call.choice('dtype', call.floatResultDType(asked), FLOAT_DTYPES) as D;
  const working = call.workingFloat(dtype);
  const operands = {
    a: withDType(a, working),
    b: withDType(b, working),
    ...(scale !== undefined && { scale: withDType(call.anyNumber('scale', scale), working) }),
  };
  return formulaImage(PAIRS[operation], call.shape(dtype, 2), operands, mode, working);
}

const measuring: PixelFunction = {
  name: 'complex abs',
  reads: 'same',
  cost: 12,
  compute({ at, inputs: [image], result }) {
    const [real, imaginary] = image.pixel(at).map((part) => (result.dtype === 'f64' ? part.to('f64') : part));
    return hypot(real, imaginary).saturateTo(result.dtype);
  },
};

export function complexAbs<D extends DType>(call: ElementCall, image: Image, dtype: D): Image<D> {
  return pixelImage(measuring, { shape: call.shape(dtype, 1), inputs: [checkComplex(call, 'image', image)] });
}

const conjugating: PixelFunction = {
  name: 'conjugate',
  compute({ at, inputs: [image] }) {
    const value = image.at(at);
    return select(at.channelIndex().eq(1), value.neg(), value);
  },
};

/** Negates the imaginary parts of a complex image: f32 or f64 with two channels, real then imaginary. */
export function conjugate<T extends DType>(image: ImageAmong<T, 'f32' | 'f64'>): Image<T> {
  checkComplex(new Checks('conjugate'), 'image', image);
  return pixelImage(conjugating, { shape: image, inputs: [image] });
}
