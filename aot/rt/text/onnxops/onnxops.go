// Package onnxops links ONNX's ops on strings into a program. Generated code imports it.
package onnxops

import _ "github.com/weft/weft/internal/run/text/onnxops" // which registers them
