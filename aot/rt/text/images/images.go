// Package images links the decoders of image files into a program. Generated code imports it.
package images

import _ "github.com/weft/weft/internal/run/text/images" // which registers them
