package compose

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

// einsumOf builds a contraction of Int64 parameters, whose labels have these lengths.
func einsumOf(inputs []string, output string, length func(label byte) int) *ir.Func {
	b := On(ir.NewBuilder())
	operands := ir.Each(inputs, func(labels string) *ir.Value {
		return b.Param(array.Of(array.Int64, ir.Each([]byte(labels), length)...))
	})
	return b.Finish("main", b.Einsum(strings.Join(inputs, ",")+"->"+output, operands))
}

func multiplications(f *ir.Func) (total int) {
	for op := range f.Body.All() {
		if spec, isDot := op.Attr.(ir.DotSpec); isDot {
			total += op.Results[0].Len() * array.Count(ir.Pick(op.Args[0].Shape, spec.LeftContract))
		}
	}
	return total
}

func TestEinsumChoosesItsOrder(t *testing.T) {
	// The chain of matrices in Cormen, Leiserson, Rivest and Stein's section on dynamic programming.
	dims := []int{30, 35, 15, 5, 10, 20, 25}
	chain := einsumOf(strings.Fields("ab bc cd de ef fg"), "ag", func(l byte) int { return dims[l-'a'] })
	if got := multiplications(chain); got != 15125 {
		t.Errorf("six matrices take %d multiplications, want 15125", got)
	}
	shuffled := strings.Fields("cd kl ab ij ef bc lm gh de m jk fg hi")
	if got := multiplications(einsumOf(shuffled, "a", func(byte) int { return 10 })); got != 12*100 {
		t.Errorf("twelve matrices and a vector take %d multiplications, want those of twelve products with a vector", got)
	}
}

func TestEinsumAgreesWithItsDefinition(t *testing.T) {
	const labels = "abcdef"
	r := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 20, 70} {
		lengths := ir.Each([]byte(labels), func(byte) int { return 1 + r.IntN(3) })
		inputs := make([]string, count)
		for i := range inputs {
			for range r.IntN(4) {
				inputs[i] += string(labels[r.IntN(len(labels))])
			}
		}
		output := ""
		for _, l := range r.Perm(len(labels))[:3] {
			if strings.Contains(strings.Join(inputs, ""), labels[l:l+1]) {
				output += labels[l : l+1]
			}
		}
		f := einsumOf(inputs, output, func(l byte) int { return lengths[l-'a'] })
		operands := ir.Each(f.Body.Params, func(v *ir.Value) *array.Array {
			a := array.New(v.Type)
			for i := range a.Len() {
				a.SetFloat(i, float64(2*r.IntN(4)-3)) // odd, so that no product wraps to zero
			}
			return a
		})
		got, err := interp.Run(t.Context(), f, operands)
		if err != nil {
			t.Fatal(err)
		}

		for l := range lengths {
			if !strings.Contains(strings.Join(inputs, ""), labels[l:l+1]) {
				lengths[l] = 1
			}
		}
		want, strides := make([]int64, got[0].Len()), array.Strides(lengths)
		for point := range array.Count(lengths) {
			place := func(labels string) (flat int) {
				for _, l := range labels {
					flat = flat*lengths[l-'a'] + point/strides[l-'a']%lengths[l-'a']
				}
				return flat
			}
			product := int64(1)
			for i, x := range operands {
				product *= x.Int(place(inputs[i]))
			}
			want[place(output)] += product
		}
		if !slices.Equal(array.View[int64](got[0]), want) {
			t.Errorf("%v->%s gives %v, want %v", inputs, output, array.View[int64](got[0]), want)
		}
	}
}
