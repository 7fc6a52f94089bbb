package compiler

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/testing/irtest"
)

// openProgram is a function of lengths and of dense arrays, which it pads to the lengths' bounds.
type openProgram struct {
	compose.Builder
	bounds  []int
	lengths values
	dims    [][]int // of each array: a size, or -1-i for length i
	f       *ir.Func
}

// newOpen builds a program. Its first parameter holds the lengths.
func newOpen(bounds []int, body func(p *openProgram) values) *openProgram {
	p := &openProgram{Builder: compose.On(ir.NewBuilder()), bounds: bounds}
	all := p.Param(array.Of(array.Int32, len(bounds)))
	for i := range bounds {
		p.lengths = append(p.lengths, p.Reshape(p.SliceAxis(all, 0, i, i+1)))
	}
	p.f = p.Finish("main", body(p)...)
	return p
}

// The dimensions that stand for a program's lengths.
const (
	len0 = -1 - iota
	len1
	len2
)

func sized(dims, lengths []int) []int {
	return ir.Each(dims, func(dim int) int {
		if dim < 0 {
			return lengths[-1-dim]
		}
		return dim
	})
}

// dim is a dimension's size at run time.
func (p *openProgram) dim(dim int) *ir.Value {
	if dim < 0 {
		return p.lengths[-1-dim]
	}
	return p.Scalar(array.Int32, float64(dim))
}

// input adds a parameter, and returns it padded.
func (p *openProgram) input(dtype array.DType, dims ...int) *ir.Value {
	shape := sized(dims, p.bounds)
	p.dims = append(p.dims, dims)
	return p.Op(ir.Repad, ir.Shape(shape), append(values{p.Param(array.Of(dtype, array.Count(shape)))}, ir.Each(dims, p.dim)...)...)
}

func (p *openProgram) output(x *ir.Value, dims ...int) *ir.Value {
	return p.unpad(x, ir.Each(dims, p.dim)...)
}

func (p *openProgram) unpad(x *ir.Value, lengths ...*ir.Value) *ir.Value {
	return p.Op(ir.Unpad, nil, append(values{x}, lengths...)...)
}

// fill gives x a value past a length.
func (p *openProgram) fill(x *ir.Value, axis int, length *ir.Value, fill float64) *ir.Value {
	return p.Op(ir.Extent, ir.Axis(axis), x, length, p.Scalar(x.DType, fill))
}

// weight is a constant of small whole numbers.
func (p *openProgram) weight(shape ...int) *ir.Value {
	return p.Constant(small(uint64(p.NumValues()), array.Float32, shape...))
}

// inputs gives the parameters at their bounds, and the number of live bytes in each.
func (p *openProgram) inputs(lengths []int) (inputs arrays, live []int) {
	inputs = arrays{filled(array.Of(array.Int32, len(lengths)), func(i int) float64 { return float64(lengths[i]) })}
	live = []int{inputs[0].Bytes()}
	for i, dims := range p.dims {
		t := p.f.Body.Params[i+1].Type
		inputs = append(inputs, small(uint64(i), t.DType, t.Shape...))
		live = append(live, array.Count(sized(dims, lengths))*t.DType.Size())
	}
	return inputs, live
}

// expected interprets the program, and cuts each Unpad's result down to its live elements.
func (p *openProgram) expected(t testing.TB, inputs arrays) arrays {
	t.Helper()
	body := *p.f.Body
	for _, v := range p.f.Body.Results {
		if v.Is(ir.Unpad) {
			body.Results = slices.Concat(body.Results, v.Op.Args[1:])
		}
	}
	all, err := interp.Run(context.Background(), &ir.Func{Body: &body, NumValues: p.f.NumValues}, inputs)
	if err != nil {
		t.Fatal(err)
	}
	want, lengths := all[:len(p.f.Body.Results)], all[len(p.f.Body.Results):]
	for i, v := range p.f.Body.Results {
		if v.Is(ir.Unpad) {
			count := 1
			for range v.Op.Args[1:] {
				count, lengths = count*int(lengths[0].Int(0)), lengths[1:]
			}
			want[i] = &array.Array{Type: array.Of(v.DType, count), Data: want[i].Data[:count*v.DType.Size()]}
		}
	}
	return want
}

// poison fills a program's working memory with NaNs, by a call at the bounds.
func (p *openProgram) poison(e *Executable) error {
	inputs, _ := p.inputs(p.bounds)
	for i, input := range inputs {
		if input.DType.Is(array.Float) {
			inputs[i] = filled(input.Type, func(int) float64 { return math.NaN() })
		}
	}
	return e.Run(context.Background(), bytesOf(inputs), bytesOf(ir.Each(e.Results, array.New)))
}

// runShort passes only the live bytes, each array against a guard page, and compares the results with want.
func runShort(t testing.TB, e *Executable, inputs arrays, live []int, want arrays) error {
	t.Helper()
	var params [][]byte
	for i, input := range inputs {
		data, free := guarded(t, live[i])
		defer free()
		copy(data, input.Data)
		params = append(params, data)
	}
	got := make(arrays, len(want))
	for i, w := range want {
		data, free := guarded(t, w.Bytes())
		defer free()
		got[i] = &array.Array{Type: w.Type, Data: data}
	}
	if err := e.Run(context.Background(), params, bytesOf(got)); err != nil {
		return err
	}
	return irtest.Compare(got, want)
}

// check compares each way to run the program with the interpreter, for each list of lengths.
func (p *openProgram) check(t *testing.T, name string, trials ...[]int) {
	t.Helper()
	needNative(t)
	ways := []Options{{}}
	if best, _ := isa.Best(); best == isa.AVX512 || best == isa.AVX512VNNI {
		ways = []Options{{Level: isa.AVX2, Threads: 1}, {allWide: true}}
	}
	ways = append(ways, Options{cpu: tinyProcessor()})
	executables := ir.Each(ways, func(way Options) *Executable {
		e, _ := compiled(t, p.f, way)
		return e
	})
	for _, lengths := range trials {
		inputs, live := p.inputs(lengths)
		want := p.expected(t, inputs)
		for i, e := range executables {
			err := p.poison(e)
			if err == nil {
				err = runShort(t, e, inputs, live, want)
			}
			if err != nil {
				t.Errorf("%s, with lengths %v of %v: %v", name, lengths, p.bounds, fmt.Errorf("%w (way %d)", err, i))
				return
			}
		}
	}
}

// tinyProcessor has such small caches and units that small programs are divided in every way.
func tinyProcessor() *tuning.Processor {
	cpu := *tuning.For(isa.AVX2)
	cpu.SharedWork, cpu.ClaimedWork, cpu.UnitWork = 300, 60, 900
	cpu.ProductBlock, cpu.ProductColumns, cpu.GroupBuffer = 8<<10, 64, 1<<10
	cpu.Rounding.WholeSum, cpu.Rounding.CutTerms = 40, 16
	cpu.Rounding.NearOperand, cpu.Rounding.StreamedOperand, cpu.Rounding.ChainPart = 1<<10, 8<<10, 32<<10
	return &cpu
}
