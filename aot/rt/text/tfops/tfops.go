// Package tfops links TensorFlow's ops on strings into a program. Generated code imports it.
package tfops

import _ "github.com/weft/weft/internal/run/text/tfops" // which registers them
