import type { CalibrationOptions, StereoLayout } from 'foveal';

/** How pictures become the views that are matched. Each member is a control of the same name. */
export interface Setup extends Pick<CalibrationOptions, 'lens' | 'unit' | 'reverse'> {
  readonly layout: StereoLayout;
  readonly isSwapped: boolean;
  readonly isAligned: boolean;
  readonly maxPixels: number;
  /** The calibration is for the same pictures at another size. */
  readonly isRescaled: boolean;
  /** The pictures have been through the calibration's rectification already. */
  readonly isRectified: boolean;
}
