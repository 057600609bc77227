// A calibration as its files, which are read again whenever the visitor says more about them.

import { type Calibration, type CalibrationOptions, FovealError, parseCalibration } from 'foveal';
import { unlessRefused, VisitorError } from '../../page/explain.js';
import { asSentence, namesOf } from '../../page/words.js';

export interface RigFile {
  readonly name: string;
  readonly contents: string | Uint8Array;
}

export interface Rig {
  readonly files: readonly RigFile[];
  /** As the files stand, or with ordinary lenses if they leave that open. */
  readonly calibration: Calibration;
  /** Whether the visitor may, or must, say what kind the lenses are. */
  readonly lensChoice: 'none' | 'optional' | 'needed';
}

/** The library's limits, so that a large stray file is not read only to be refused. */
const LONGEST = { text: 2 ** 20, npz: 2 ** 28 };

/** Pairs of files are tried among this many. */
const MOST_CANDIDATES = 12;

export function parseFiles(files: readonly RigFile[], options: CalibrationOptions): Calibration {
  return parseCalibration(...files.map(({ contents }) => contents), options);
}

export function rigOf(files: readonly RigFile[]): Rig | undefined {
  const [plain, pinhole, fisheye] = ([undefined, 'pinhole', 'fisheye'] as const).map((lens) =>
    unlessRefused(() => parseFiles(files, { lens })),
  );
  const calibration = plain ?? pinhole;
  const lensChoice = !plain ? 'needed' : plain.raw && pinhole && fisheye ? 'optional' : 'none';
  return calibration && { files, calibration, lensChoice };
}

async function readRigFile(file: File): Promise<RigFile[]> {
  const isNpz = /\.npz$/i.test(file.name);
  if (file.size > (isNpz ? LONGEST.npz : LONGEST.text)) return [];
  return [{ name: file.name, contents: isNpz ? new Uint8Array(await file.arrayBuffer()) : await file.text() }];
}

/** Without the files that make no difference to it. */
function pruned(rig: Rig): Rig {
  for (const spare of rig.files) {
    const smaller = rigOf(rig.files.filter((file) => file !== spare));
    if (smaller && JSON.stringify(smaller.calibration) === JSON.stringify(rig.calibration)) return pruned(smaller);
  }
  return rig;
}

/** A calibration may take several files, and any of those given may have nothing to do with it. */
export async function rigAmong(candidates: readonly File[]): Promise<Rig | undefined> {
  const files = (await Promise.all(candidates.map(readRigFile))).flat();
  const few = files.slice(0, MOST_CANDIDATES);
  const pairs = few.flatMap((first, at) => few.slice(at + 1).map((second) => [first, second]));
  for (const group of [few, ...pairs, ...files.map((file) => [file])]) {
    const rig = rigOf(group);
    if (rig) return pruned(rig);
  }
}

/** The library knows the files only as "text 1" and so on. */
export function inFilesTerms(files: readonly RigFile[], { message }: Error): string {
  const named = message.replace(/\b(?:the text|text (\d+))\b/g, (_, number = 1) => namesOf([files[number - 1]]));
  return asSentence(named.replace(/”: (?=(holds|is|has|names) )/, '” '));
}

/** Why files in which `rigAmong` found nothing are no calibration. */
export async function refusalOf(candidates: readonly File[]): Promise<VisitorError> {
  const files = (await Promise.all(candidates.map(readRigFile))).flat();
  try {
    if (files.length > 0) parseFiles(files, {});
  } catch (error) {
    if (error instanceof FovealError) return new VisitorError(inFilesTerms(files, error));
  }
  return new VisitorError(`${namesOf(candidates)} cannot be a calibration, which is a small text file or an .npz.`);
}
