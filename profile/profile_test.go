package profile_test

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	pprof "github.com/google/pprof/profile"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/profile"
	"github.com/weft/weft/tensorflow"
)

func measure[In, Out any](t *testing.T, f profile.Function[In, Out], in In) *profile.Profile {
	t.Helper()
	if err := compiler.NativeUnavailable(); err != nil {
		t.Skip(err)
	}
	p, err := profile.Measure(t.Context(), f, in, 0)
	if err != nil {
		t.Fatal(err)
	}
	if p.Calls() != 1 {
		t.Fatalf("%d calls were timed, want 1", p.Calls())
	}
	return p
}

// kernelOf finds the one whose costliest op has that name.
func kernelOf(t *testing.T, p *profile.Profile, op string) profile.Kernel {
	t.Helper()
	kernels := p.Kernels()
	i := slices.IndexFunc(kernels, func(k profile.Kernel) bool { return k.Ops[0] == op })
	if i < 0 {
		t.Fatalf("there is no %s in %+v", op, kernels)
	}
	return kernels[i]
}

func nextLine() int {
	_, _, line, _ := runtime.Caller(1)
	return line + 1
}

func TestProductInLoop(t *testing.T) {
	const n, trips = 64, 37
	var line int
	f := weft.Jit(func(g *weft.Graph, in [2]weft.Tensor) weft.Tensor {
		return weft.For(g, trips, in[0], func(_, x weft.Tensor) weft.Tensor {
			line = nextLine()
			y := x.MatMul(in[1])
			return y.Tanh()
		})
	})
	p := measure(t, f, [2]weft.Tensor{weft.Ones(weft.Float32, n, n), weft.Ones(weft.Float32, n, n)})
	k := kernelOf(t, p, "dot_general")
	if !slices.Equal(k.Ops, []string{"dot_general", "tanh"}) || k.Runs != trips || k.FLOPs != trips*(2*n*n*n+n*n) || k.Bytes != trips*3*4*n*n || k.AtMost {
		t.Errorf("got %+v", k)
	}
	if len(k.Places) != 2 || filepath.Base(k.Places[0].File) != "profile_test.go" || k.Places[0].Line != line || k.Places[1].Line != line+1 {
		t.Errorf("the places are %v, want lines %d and %d", k.Places, line, line+1)
	}
	if f.Stats().Programs != 0 {
		t.Error("the timed program is in the function's cache")
	}

	var file bytes.Buffer
	if err := p.WritePprof(&file); err != nil {
		t.Fatal(err)
	}
	parsed, err := pprof.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(parsed.Sample, func(s *pprof.Sample) bool { return s.Location[0].Line[0].Line == int64(line) })
	if i < 0 || !slices.Equal(parsed.Sample[i].Value, []int64{trips, int64(k.FLOPs), int64(k.Bytes), int64(k.Time)}) {
		t.Fatalf("no sample is %+v in %v", k, parsed)
	}
	if stack := parsed.Sample[i].Location; !strings.HasPrefix(stack[len(stack)-1].Line[0].Function.Name, "loop profile_test.go:") {
		t.Errorf("the stack does not start at the loop: %v", parsed)
	}
}

func TestGatherCountsTheRowsThatItReads(t *testing.T) {
	const rows, width = 50, 32
	f := weft.Jit(func(_ *weft.Graph, in [2]weft.Tensor) weft.Tensor { return in[0].Take(0, in[1]) })
	k := kernelOf(t, measure(t, f, [2]weft.Tensor{weft.Ones(weft.Float32, 10000, width), weft.Ones(weft.Int32, rows)}), "gather")
	if k.Bytes != 4*(2*rows*width+rows) || k.FLOPs != 0 {
		t.Errorf("got %+v", k)
	}
}

func TestWorkThatDataDecideIsNotGuessed(t *testing.T) {
	halve := func(width int) profile.Function[weft.Tensor, weft.Tensor] {
		return weft.Jit(func(g *weft.Graph, xs weft.Tensor) weft.Tensor {
			return weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor {
				return weft.While(g, x, func(x weft.Tensor) weft.Tensor { return x.Sum().Gt(0.5) }, func(x weft.Tensor) weft.Tensor {
					if width == 1 {
						return x.Div(2)
					}
					return x.MatMul(x).Div(2 * width)
				})
			})
		})
	}
	if k := kernelOf(t, measure(t, halve(1), weft.Ones(weft.Float32, 100)), "parallel_for"); k.FLOPs != 0 || k.Bytes != 800 {
		t.Errorf("a loop within a kernel: %+v", k)
	}
	if k := kernelOf(t, measure(t, halve(32), weft.Ones(weft.Float32, 8, 32, 32)), "dot_general"); !k.AtMost {
		t.Errorf("a product of the live lanes: %+v", k)
	}
}

func TestCallsAreReal(t *testing.T) {
	count := weft.NewVar(weft.Scalar[int32](0))
	measure(t, weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		count.AssignAdd(g, x)
		return x
	}), weft.Scalar[int32](3))
	if got := weft.Data[int32](count.Value())[0]; got != 6 {
		t.Errorf("the variable is %d after two calls, want 6", got)
	}
}

func TestReplicasAddUp(t *testing.T) {
	f := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Shard(g, weft.CPUs(4), x, func(_ *weft.Replica, x weft.Tensor) weft.Tensor { return x.Sin() })
	})
	if k := kernelOf(t, measure(t, f, weft.Ones(weft.Float32, 4000)), "sine"); k.Runs != 4 || k.FLOPs != 4000 || k.Time < 0 {
		t.Errorf("got %+v", k)
	}
}

// The name would end a script, open a tag, clear a terminal and turn text around.
const hostileGraph = `
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "</script><img src=x>{{script}}\033[2J\342\200\256" op: "Exp" input: "x" }
node { name: "where" op: "Where" input: "</script><img src=x>{{script}}\033[2J\342\200\256" }
node { name: "y" op: "Square" input: "where" }`

func TestNamesStayTextInAModelThatIsCut(t *testing.T) {
	m, err := tensorflow.LoadFS(fstest.MapFS{"g.pbtxt": {Data: []byte(hostileGraph)}}, "g.pbtxt", tensorflow.WithFetches("y"))
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	in := map[string]weft.Tensor{"x": weft.Ones(weft.Float32, 100)}
	p := measure(t, m, in)
	if !slices.ContainsFunc(p.Kernels(), func(k profile.Kernel) bool { return slices.Contains(k.Places, weft.Pos{File: `node "y"`}) }) {
		t.Errorf("the second piece is not in %+v", p.Kernels())
	}
	var table, page strings.Builder
	if err := errors.Join(p.WriteTable(&table), p.WriteHTML(&page, "<b>title")); err != nil {
		t.Fatal(err)
	}
	if want := `</script><img src=x>{{script}}\x1b[2J\u202e`; !strings.Contains(table.String(), want) {
		t.Errorf("the table lacks %s:\n%s", want, &table)
	}
	html := page.String()
	if strings.Count(html, "</script>") != 2 || strings.Contains(html, "<img") || strings.Contains(html, "<b>") || strings.ContainsAny(html+table.String(), "\x1b\u202e") ||
		!strings.Contains(html, `\u003cimg src=x\u003e{{script}}`) {
		t.Errorf("the name or the title is not text in:\n%s", html)
	}
	if strings.Contains(html, "://") {
		t.Error("the page refers to another file")
	}
	if _, err := m.Call(t.Context(), in); err != nil {
		t.Errorf("the model was closed with its copy: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	body := func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Add(1) }
	x := weft.Ones(weft.Float32, 2)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	want := func(kind error) func(*profile.Profile, error) {
		return func(p *profile.Profile, err error) {
			t.Helper()
			if p != nil || !errors.Is(err, kind) {
				t.Errorf("got %v, want %v", err, kind)
			}
		}
	}
	want(weft.ErrUnsupported)(profile.Measure(t.Context(), weft.Jit(body, weft.WithBackend(weft.Interpreter)), x, 0))
	want(weft.ErrInvalid)(profile.Measure(t.Context(), (*weft.Func[weft.Tensor, weft.Tensor])(nil), x, 0))
	want(weft.ErrInvalid)(profile.Measure(t.Context(), (*weft.Model)(nil), nil, 0))
	want(weft.ErrInvalid)(profile.Measure[weft.Tensor, weft.Tensor](t.Context(), nil, x, 0))
	want(context.Canceled)(profile.Measure(cancelled, weft.Jit(body), x, 0))
}
