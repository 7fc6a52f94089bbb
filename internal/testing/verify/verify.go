// Package verify has the result of every stage of the compiler verified, in any test that links it.
// The other packages for tests import it, and a test that uses none of them imports it for this effect.
package verify

import "github.com/weft/weft/internal/pass"

func init() { pass.VerifyAlways() }
