import * as foveal from 'foveal';
import * as files from 'foveal/node';
import job from '../../job.cjs';

export async function GET() {
  return Response.json(await job(foveal, files));
}
