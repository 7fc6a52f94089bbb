package weft_test

import _ "github.com/weft/weft/internal/testing/verify" // for the examples
