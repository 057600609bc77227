// Takes a source through the stages and onto the page, and repeats only the stages that a change touches.

import { keep, warpAffine } from 'foveal';
import { device } from '../page/device.js';
import { element } from '../page/dom.js';
import { showNotices } from '../page/notices.js';
import { showTime } from '../page/timing.js';
import { describeSize } from '../page/words.js';
import { adviceOn } from './advice/advice.js';
import { showCloud } from './cloud/view.js';
import type { Rig } from './inputs/rig.js';
import { type Source, sizeOf, videosOf } from './inputs/source.js';
import { readSettings, readSetup } from './panels/controls.js';
import { paintMaps } from './panels/maps.js';
import { showRig } from './panels/rig.js';
import { clearRuler, measureIn } from './panels/ruler.js';
import { offerToSave } from './panels/save.js';
import { type Frame, keepFrame } from './stages/frame.js';
import { type Maps, matchViews } from './stages/match.js';
import type { Scene } from './stages/scene.js';
import type { Setup } from './stages/setup.js';
import { type Study, studyFrame } from './stages/study.js';
import type { Span } from './stages/survey.js';
import { type Views, viewsOf } from './stages/views.js';

type KeptViews = Views & { dispose(): void };

/** A film is studied again after this long, or later if that would take more than this share of the time. */
const RESTUDY = { milliseconds: 2000, share: 0.15 };

/** A film keeps its colours until an end of their span moves by this share of it. */
const SPAN_TOLERANCE = 0.2;

const tab = element('#depth');

let study: Study | undefined;
let views: KeptViews | undefined;
let scene: Scene | undefined;
let studied = { sizes: '', until: 0 };

const sizesOf = ({ pictures }: Source): string => pictures.map(sizeOf).map(describeSize).join();

async function keepViews(frame: Frame, { plan, survey: { matrix } }: Study): Promise<void> {
  const { left, right, ...rest } = viewsOf(frame, plan);
  const aligned = matrix ? warpAffine(right, matrix, { interpolation: 'cubic', border: 'replicate' }) : right;
  const kept = await keep([left, aligned]);
  views?.dispose();
  views = { ...rest, left: kept[0], right: kept[1], dispose: kept.dispose };
}

function steadySpan(span: Span, before = span): Span {
  const isNear = span.every((end, at) => Math.abs(end - before[at]) <= SPAN_TOLERANCE * (span[1] - span[0]));
  return isNear ? before : span;
}

/** Matches the views again, under the settings as they now are. */
export async function rematch(previous?: Maps): Promise<void> {
  if (!study || !views) return;
  const { source, rig, survey, plan } = study;
  const { quality, options, isSteadied, maxDepth } = readSettings(survey.range);
  const isLive = !source.files;
  const maps = await matchViews(views, { quality, options, isLive, previous: isSteadied ? previous : undefined });
  scene = { ...maps, span: steadySpan(survey.span, scene?.span), isInMetres: plan.calibration?.unit === 'm', maxDepth };
  await Promise.all([paintMaps(scene), showCloud(scene)]);
  measureIn(scene);
  offerToSave({ ...scene, calibration: plan.misfit?.kind === 'size' ? rig?.calibration : plan.calibration });
  showNotices(element('#advice'), adviceOn(study, options));
  showTime(tab, maps.timing, `${describeSize(maps.left)}, ${options.disparities} disparities, on ${device.kind}`);
  tab.classList.remove('outdated');
}

async function restudy(frame: Frame, source: Source, rig: Rig | undefined, setup: Setup): Promise<Study> {
  const [start, isFirst] = [performance.now(), !study];
  study = await studyFrame(frame, source, rig, setup);
  // A first study is slow only for its compiling, and a camera's first frames are often dark.
  const cost = isFirst ? 0 : performance.now() - start;
  const until = start + Math.max(RESTUDY.milliseconds, cost / RESTUDY.share);
  studied = { sizes: frame.map(describeSize).join(), until };
  showRig(rig, study.plan);
  return study;
}

/** Forgets the last results first, so that none can pass for those of these pictures. */
export async function startOver(source: Source, rig: Rig | undefined): Promise<void> {
  [study, scene] = [undefined, undefined];
  tab.classList.add('outdated');
  clearRuler();
  offerToSave(undefined);
  showNotices(element('#advice'), []);
  showTime(tab, undefined, '');
  using frame = await keepFrame(source);
  await keepViews(frame, await restudy(frame, source, rig, readSetup()));
  await rematch();
}

/** For a film or a camera. A paused frame stands alone, like a still picture. */
export async function matchNextFrame(): Promise<void> {
  if (!study) return;
  const { source, rig, plan } = study;
  if (sizesOf(source) !== studied.sizes) return startOver(source, rig);
  using frame = await keepFrame(source);
  const [{ paused }] = videosOf(source);
  const isDue = paused || performance.now() > studied.until;
  await keepViews(frame, isDue ? await restudy(frame, source, rig, plan.setup) : study);
  await rematch(paused ? undefined : scene);
}
