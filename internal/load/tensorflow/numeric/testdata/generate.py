"""Write cases.jsonl.gz: small nodes of every op, with TensorFlow 2.19's results.

Usage: python generate.py
"""

import os
from pathlib import Path

# Plain CPU kernels, so that the values do not depend on the machine.
os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

import array_cases
import image_cases
import math_cases
import nn_cases
import recorder

if __name__ == "__main__":
    for module in (math_cases, array_cases, nn_cases, image_cases):
        for group in module.GROUPS:
            group()
    recorder.write(Path(__file__).with_name("cases.jsonl.gz"))
