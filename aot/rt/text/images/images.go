// Package images links TensorFlow's ops on strings into a program. Generated code imports it.
package images

import _ "github.com/weft/weft/internal/run/text/images" // which registers them
