from registry import opencv


def matcher(mode):
    def prepare(cv2, left, right):
        sgbm = cv2.StereoSGBM_create(
            numDisparities=128,
            blockSize=3,
            P1=72,
            P2=288,
            disp12MaxDiff=1,
            uniquenessRatio=5,
            speckleWindowSize=100,
            speckleRange=1,
            mode=getattr(cv2, f"STEREO_SGBM_{mode}"),
        )
        return lambda: sgbm.compute(left, right)

    return prepare


for paths, mode in ((8, "MODE_HH"), (4, "MODE_SGBM_3WAY")):
    opencv(f"stereo 1242×375, 128, {paths} paths, speckles", f"OpenCV {mode}")(matcher(mode))
opencv("stereo 1242×375, 128, 8 paths, neural", "OpenCV MODE_HH")(matcher("MODE_HH"))
