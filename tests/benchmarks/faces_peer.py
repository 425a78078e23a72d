# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds faces as a Python program would: OpenCV, and ONNX Runtime on CUDA, a frame at a time.

msdag-benchmark starts it, with the model's file as its argument.
"""

import os
import statistics
import sys
import time

from peer import serve

RING, RUNS = 8, 5


def measure(_job, seconds):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    import numpy as np
    import onnxruntime

    onnxruntime.set_default_logger_severity(3)
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise ModuleNotFoundError("No module named 'onnxruntime-gpu'")
    session = onnxruntime.InferenceSession(sys.argv[1], providers=["CUDAExecutionProvider"])
    if session.get_providers()[0] != "CUDAExecutionProvider":
        raise RuntimeError("the CUDA provider did not start")
    name = session.get_inputs()[0].name
    ring = np.random.default_rng(1).integers(0, 256, (RING, 1080 * 3 // 2, 1920), "u1")

    def find_faces(frame):
        picture = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12)
        x = cv2.dnn.blobFromImage(picture, 1 / 128, (320, 240), (127, 127, 127))
        (scores,), (boxes,) = session.run(["scores", "boxes"], {name: x})
        likely = scores[:, 1] > 0.7
        boxes = boxes[likely] * [320, 240, 320, 240]
        boxes[:, 2:] -= boxes[:, :2]
        return cv2.dnn.NMSBoxes(boxes.tolist(), scores[likely, 1].tolist(), 0.7, 0.3)

    def run():
        count, start = 0, time.perf_counter()
        while count < RING or time.perf_counter() - start < seconds / RUNS:
            find_faces(ring[count % RING])
            count += 1
        return count / (time.perf_counter() - start)

    run()
    return statistics.median(run() for _ in range(RUNS))


if __name__ == "__main__":
    serve(measure)
