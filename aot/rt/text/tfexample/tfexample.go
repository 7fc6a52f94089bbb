// Package tfexample links the parser of tf.Example records into a program. Generated code imports it.
package tfexample

import _ "github.com/weft/weft/internal/run/text/tfexample" // which registers them
