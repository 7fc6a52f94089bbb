package test

import (
	"testing"

	"github.com/weft/weft"
)

// Repeated calls on structs of tensors take a short path, which must notice each way in which a call can differ from the last.
func TestRepeatedCallsOnPlainStructs(t *testing.T) {
	type pair struct{ A, B weft.Tensor }
	f := weft.Jit(func(_ *weft.Graph, in pair) pair {
		if in.B == (weft.Tensor{}) {
			return pair{A: in.A.Neg()}
		}
		return pair{in.A.Add(in.B), in.A.Reverse(0).Mul(in.B)}
	})
	var out pair
	call := func(in pair, a, b string) {
		t.Helper()
		if err := f.CallInto(ctx, in, &out); err != nil {
			t.Fatal(err)
		}
		prints(t, out.A, a)
		if b != "" {
			prints(t, out.B, b)
		} else if out.B != (weft.Tensor{}) {
			t.Errorf("B is %v, want it absent", out.B)
		}
	}
	x, y := floats(1, 2), floats(3, 5)
	call(pair{x, y}, "[4 7]", "[6 5]")
	call(pair{y, x}, "[4 7]", "[5 6]")
	call(out, "[9 13]", "[35 24]") // results that are the arguments
	out.B = out.A
	call(pair{x, y}, "[4 7]", "[6 5]") // one tensor in two places
	out.A = x
	call(pair{y, y}, "[6 10]", "[15 15]") // memory that no call returned
	prints(t, x, "[1 2]")
	call(pair{x, weft.Ones(weft.Float32, 2)}, "[2 3]", "[2 1]") // no elements in memory
	call(pair{floats(1, 2, 3), floats(1, 1, 1)}, "[2 3 4]", "[3 2 1]")
	call(pair{A: x}, "[-1 -2]", "")
	call(pair{x, y}, "[4 7]", "[6 5]")
	if stats := f.Stats(); stats.Misses != 3 || stats.Hits != 6 {
		t.Errorf("got %+v, want 3 misses and 6 hits", stats)
	}
	f.Close()
	if err := f.CallInto(ctx, pair{x, y}, &out); err == nil {
		t.Error("a closed function ran")
	}
}
