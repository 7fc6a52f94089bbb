// Package passtest checks that a pass leaves valid IR that computes what it did before.
package passtest

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	_ "github.com/weft/weft/internal/testing/verify" // for every test that uses this package
)

var (
	update = flag.Bool("update", false, "rewrite the golden files")
	scale  = flag.Uint64("seeds", 1, "multiply the number of random programs by this")
)

// Seeds is the number of random programs to try, where n is usual.
func Seeds(n uint64) uint64 { return n * *scale }

// A Pass transforms a function, and reports a result that is not in the form it promises.
type Pass func(*ir.Func) (*ir.Func, error)

// Check runs pass on f, compares the results of the two functions on each list of inputs, and returns the new one.
func Check(t *testing.T, name string, f *ir.Func, pass Pass, compare func(got, want []*array.Array) error, inputs ...[]*array.Array) *ir.Func {
	t.Helper()
	var g *ir.Func
	err := func() (err error) {
		defer fault.Catch(&err)
		if g, err = pass(f); err != nil {
			return err
		}
		for _, checked := range []*ir.Func{f, g} {
			if err := ir.Verify(checked); err != nil {
				return err
			}
		}
		for _, args := range inputs {
			want, err := interp.Run(t.Context(), f, args)
			if err != nil {
				return err
			}
			got, err := interp.Run(t.Context(), g, args)
			if err != nil {
				return err
			}
			if err := compare(got, want); err != nil {
				return err
			}
		}
		return nil
	}()
	if err != nil {
		t.Errorf("%s: %v\nbefore:\n%s", name, err, printer.Print(f))
		if g != nil {
			t.Logf("after:\n%s", printer.Print(g))
		}
		t.FailNow()
	}
	return g
}

// separator starts each program of a file. The rest of its line says what the program shows.
const separator = "// ----- "

// Golden checks pass on the programs in testdata/*.mlir. Its output must be the
// text in the .golden file beside each, and give Identical results on Inputs.
func Golden(t *testing.T, pass Pass) {
	paths, _ := filepath.Glob("testdata/*.mlir")
	if len(paths) == 0 {
		t.Fatal("testdata has no programs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			GoldenText(t, path, func(title string, f *ir.Func) string {
				return printer.Print(Check(t, title, f, pass, Identical, Inputs(f, 12)...))
			})
		})
	}
}

// GoldenText compares what describe says of each program in an .mlir file with the .golden file beside it.
func GoldenText(t *testing.T, path string, describe func(title string, f *ir.Func) string) {
	t.Helper()
	var got strings.Builder
	for _, program := range strings.Split(read(t, path), separator)[1:] {
		title, text, _ := strings.Cut(program, "\n")
		f, err := translate.ParseFunc(text)
		if err != nil {
			t.Fatalf("%s: %v", title, err)
		}
		got.WriteString(separator + title + "\n" + describe(title, f))
	}
	golden := strings.TrimSuffix(path, "mlir") + "golden"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, golden), got.String()); diff != "" {
		t.Errorf("the output differs from %s, which -update rewrites (-want +got):\n%s", golden, diff)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Inputs gives up to n lists of inputs for f, fewer if they are large. They hold
// small integers, whose sums are exact in any order. In every second list some
// are NaNs, infinities, −0 and the limits of integer types.
func Inputs(f *ir.Func, n int) [][]*array.Array {
	var lists [][]*array.Array
	for elements := 0; len(lists) < n && (elements < 10000 || len(lists) < 2); {
		random := rand.New(rand.NewPCG(uint64(len(lists)), 0))
		var inputs []*array.Array
		for _, p := range f.Body.Params {
			a := array.New(p.Type)
			for i := range a.Len() {
				x := float64(random.IntN(9) - 3)
				if len(lists)%2 == 1 && random.IntN(max(2, a.Len()/8)) == 0 {
					x = []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.Copysign(0, -1)}[random.IntN(6)]
				}
				a.SetFloat(i, x)
			}
			inputs, elements = append(inputs, a), elements+a.Len()
		}
		lists = append(lists, inputs)
	}
	return lists
}

// Identical reports the first difference between two lists of results. It tells
// the zeros apart, but not NaNs.
func Identical(got, want []*array.Array) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d results, want %d", len(got), len(want))
	}
	same := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	for i, w := range want {
		if !got[i].Equal(w.Type) {
			return fmt.Errorf("result %d is %v, want %v", i, got[i].Type, w.Type)
		}
		for j := range w.Len() {
			x, y := got[i].Complex(j), w.Complex(j)
			if !same(real(x), real(y)) || !same(imag(x), imag(y)) || w.DType.Is(array.Integer) && got[i].Bits(j) != w.Bits(j) {
				return fmt.Errorf("element %d of result %d is %v, want %v", j, i, x, y)
			}
		}
	}
	return nil
}
