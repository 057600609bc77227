// The devices of every platform, and what each says of itself.

import type { OpenClFeatures } from '../../targets/opencl/features.js';
import { OLDEST_CAPABILITY } from '../../targets/ptx/index.js';
import { type Loader, SUCCESS } from './loader.js';

const INFO = {
  type: 0x1000,
  computeUnits: 0x1002,
  groupSize: 0x1004,
  itemSizes: 0x1005,
  bufferBytes: 0x1010,
  parameterBytes: 0x1017,
  f32: 0x101b,
  memoryBytes: 0x101f,
  localBytes: 0x1023,
  isAvailable: 0x1027,
  hasCompiler: 0x1028,
  name: 0x102b,
  profile: 0x102e,
  version: 0x102f,
  extensions: 0x1030,
  sharesMemory: 0x1035,
  subgroups: 0x105c,
  nvidiaMajor: 0x4000,
  nvidiaMinor: 0x4001,
};

const TYPE = { gpu: 4, all: 0xffffffff };
const F32 = { fuses: 1 << 5, roundsCorrectly: 1 << 7 };

/** What kernels need: their largest group, and the least shared memory that plans count on with some to spare. */
const LEAST = { version: 1.2, groupSize: 256, localBytes: 17 * 1024 };

export interface Hardware {
  readonly platform: number;
  readonly device: number;
  readonly name: string;
  readonly isGpu: boolean;
  /** With the host. */
  readonly sharesMemory: boolean;
  readonly version: number;
  readonly computeUnits: number;
  readonly memoryBytes: number;
  readonly bufferBytes: number;
  readonly localBytes: number;
  readonly features: OpenClFeatures;
  /** Why it cannot run kernels, if so. */
  readonly flaw: string | undefined;
}

/** The last parameters of a query: the room for its answer, where that goes, and where its size goes. */
type Query = (bytes: number, answer: Uint8Array | null, size: BigUint64Array | null) => number;

/** Empty where the driver does not know the question. */
export function answerTo(query: Query): Buffer {
  const size = new BigUint64Array(1);
  const answer = Buffer.alloc(query(0, null, size) === SUCCESS ? Number(size[0]) : 0);
  return answer.length > 0 && query(answer.length, answer, null) === SUCCESS ? answer : Buffer.alloc(0);
}

export function textOf(answer: Buffer): string {
  return answer.toString().split('\0')[0].trim();
}

/** An unsigned number of 4 or 8 bytes, or the first of several. */
export function numberOf(answer: Buffer): number {
  if (answer.length >= 8) return Number(answer.readBigUInt64LE());
  return answer.length === 4 ? answer.readUInt32LE() : 0;
}

/** Having none to list is an error to these functions. */
function handlesFrom(
  list: (room: number, handles: BigUint64Array | null, count: Uint32Array | null) => number,
): number[] {
  const count = new Uint32Array(1);
  if (list(0, null, count) !== SUCCESS || count[0] === 0) return [];
  const handles = new BigUint64Array(count[0]);
  return list(handles.length, handles, null) === SUCCESS ? Array.from(handles, Number) : [];
}

/** GPUs with memory of their own, then other GPUs, then the rest; and those that cannot run kernels last of all. */
export function findHardware({ functions }: Loader): Hardware[] {
  const rankOf = ({ flaw, isGpu, sharesMemory }: Hardware): number => (flaw ? 3 : isGpu ? Number(sharesMemory) : 2);
  return handlesFrom(functions.clGetPlatformIDs)
    .flatMap((platform) =>
      handlesFrom((...rest) => functions.clGetDeviceIDs(platform, TYPE.all, ...rest)).map((device) =>
        describe(platform, device, (name) =>
          answerTo((...rest) => functions.clGetDeviceInfo(device, INFO[name], ...rest)),
        ),
      ),
    )
    .sort((a, b) => rankOf(a) - rankOf(b));
}

function describe(platform: number, device: number, ask: (name: keyof typeof INFO) => Buffer): Hardware {
  const number = (name: keyof typeof INFO): number => numberOf(ask(name));
  const extensions = new Set(textOf(ask('extensions')).split(/\s+/));
  const version = Number(/^OpenCL (\d+\.\d+)/.exec(textOf(ask('version')))?.[1] ?? 0);
  const [isGpu, localBytes] = [(number('type') & TYPE.gpu) !== 0, number('localBytes')];

  const hasLong = textOf(ask('profile')) === 'FULL_PROFILE' || extensions.has('cles_khr_int64');
  const isNvidia = extensions.has('cl_nv_device_attribute_query') && extensions.has('cl_nv_compiler_options');
  const capability = isNvidia ? 10 * number('nvidiaMajor') + number('nvidiaMinor') : 0;
  // A CPU's subgroups are whole groups that meet at barriers. The most subgroups are in the largest group of the smallest.
  const subgroups = isGpu && extensions.has('cl_khr_subgroup_shuffle') ? number('subgroups') : 0;
  const features = {
    has64Bits: hasLong && extensions.has('cl_khr_fp64'),
    roundsCorrectly: (number('f32') & F32.roundsCorrectly) !== 0,
    fuses: (number('f32') & F32.fuses) !== 0,
    subgroupSize: subgroups > 0 ? 2 ** Math.floor(Math.log2(number('groupSize') / subgroups)) : 0,
    capability: capability >= OLDEST_CAPABILITY ? capability : 0,
    parameterBytes: number('parameterBytes'),
  };

  const groupSize = Math.min(number('groupSize'), number('itemSizes'));
  const flaws = [
    version < LEAST.version && `it has OpenCL ${version.toFixed(1)}, and kernels need ${LEAST.version}`,
    !number('isAvailable') && 'its driver says that it is not available',
    !number('hasCompiler') && 'its driver has no compiler',
    groupSize < LEAST.groupSize && `its groups hold ${groupSize} threads, and kernels need ${LEAST.groupSize}`,
    localBytes < LEAST.localBytes && `it has ${localBytes} bytes of local memory, and kernels need ${LEAST.localBytes}`,
  ];
  return {
    platform,
    device,
    name: textOf(ask('name')),
    isGpu,
    sharesMemory: number('sharesMemory') !== 0,
    version,
    computeUnits: number('computeUnits'),
    memoryBytes: number('memoryBytes'),
    bufferBytes: number('bufferBytes'),
    localBytes,
    features,
    flaw: flaws.find((flaw) => flaw !== false),
  };
}
