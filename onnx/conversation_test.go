package onnx_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/listing"
	"github.com/weft/weft/internal/testing/expect"
)

var interpreted = weft.WithBackend(weft.Interpreter)

// inPlace loads a model whose conversations fail if they copy their state.
func inPlace(t *testing.T, data []byte, options ...weft.Option) *weft.Model {
	if must(weft.Jit(func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x }).Compile(t.Context(), weft.Scalar[int32](0))).Backend() != weft.Native {
		t.Skip("only native code updates a conversation in place")
	}
	return loadWith(t, data, append(options, weft.OnFallback(func(cause error) error { return cause }))...)
}

// converse checks calls with so many new positions each against the plain loop, on the interpreter.
func converse(t *testing.T, c *weft.Conversation, oracle *weft.Model, s *speaker, past tensors, lengths ...int) {
	t.Helper()
	var out tensors
	for _, n := range lengths {
		in := s.say(n)
		if err := c.CallInto(t.Context(), in, &out); err != nil {
			t.Errorf("at position %d: %v", s.said, err)
			return
		}
		wantTensors(t, out, plainStep(t, oracle, past, in), 1e-4)
		wantTensors(t, must(c.State()), past, 1e-6)
	}
}

func TestConversationsAgreeWithThePlainLoop(t *testing.T) {
	for name, data := range decoders {
		t.Run(name, func(t *testing.T) {
			m, oracle := inPlace(t, data), loadWith(t, data, interpreted)
			for _, script := range []struct{ short, lengths []int }{
				{[]int{0}, []int{1, 1, 1, 12, 1, 1, 1, 13, 1, 1, 1, 40, 1}},
				{[]int{0, 19, 3}, []int{30, 1, 1, 1, 1}},
			} {
				s := speakerFor(m, 1, script.short...)
				converse(t, must(m.NewConversation(nil, nil)), oracle, s, s.past(0), script.lengths...)
			}
		})
	}
}

// GroupQueryAttention also takes a past that is longer than its sequences. What lies behind them must be ignored.
func TestAConversationIgnoresThePaddingOfItsPast(t *testing.T) {
	m := inPlace(t, grouped)
	s := speakerFor(m, 2, 0, 5)
	past := s.past(50)
	for _, x := range past {
		for i, xs := 0, weft.Data[float32](x); i < len(xs); i++ {
			if i/headSize%50 >= 20 {
				xs[i] = float32(math.NaN())
			}
		}
	}
	s.said = 20
	converse(t, must(m.NewConversation(nil, past)), loadWith(t, grouped, interpreted), s, past, 1, 1)
}

func TestForkedConversationsRunAtOnce(t *testing.T) {
	m, oracle := inPlace(t, grouped), loadWith(t, grouped, interpreted)
	first := must(m.NewConversation(map[string]string{"present.0.key": pasts[0], "present.0.value": pasts[1]}, nil))
	must(first.Call(t.Context(), speakerFor(m, 3, 0).say(30)))
	state := must(first.State())
	var forks sync.WaitGroup
	for seed := range uint64(6) {
		c, s := first, speakerFor(m, seed, 0)
		if s.said = 30; seed > 0 {
			c = must(m.NewConversation(nil, state))
		}
		forks.Go(func() { converse(t, c, oracle, s, maps.Clone(state), 1, 1, 1, 1) })
	}
	forks.Wait()
	if programs := m.Stats().Misses; programs != 3 {
		t.Errorf("got %d programs, want one for the prompt, and those for 32 and 64 positions", programs)
	}
}

func TestAFailedCallLeavesTheStateAsItWas(t *testing.T) {
	for name, data := range decoders {
		t.Run(name, func(t *testing.T) {
			m, oracle := inPlace(t, data), loadWith(t, data, interpreted)
			s := speakerFor(m, 4, 0, 7) // The call overwrites some of the second entry's past, if the model knows it for padding.
			past := s.past(31)
			c := must(m.NewConversation(nil, past))
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			for range 2 { // the second time, as the room doubles
				in := s.say(1)
				s.said--
				if _, err := c.Call(cancelled, in); !errors.Is(err, context.Canceled) {
					t.Errorf("got %v", err)
				}
				in["pick"] = weft.Scalar[int64](5)
				_, err := c.Call(t.Context(), in)
				expect.Is(t, err, weft.ErrAssertion, "Gather")
				wantTensors(t, must(c.State()), past, 1e-6)
				converse(t, c, oracle, s, past, 1)
			}
		})
	}
}

func TestATokenTouchesNoWholeCache(t *testing.T) {
	const positions = 200
	step := regexp.MustCompile(`(?m)^ *(.*) \((.*)\) -> \((.*)\)$`)
	cache := regexp.MustCompile(`\bout[34]\b`) // after the outlines of the presents, and y
	for name, data := range decoders {
		t.Run(name, func(t *testing.T) {
			recorder := &inspect.Recorder{Listed: "kir"}
			m := inPlace(t, data, bridge.Configuring("observe", func(c *dispatch.Config) { c.Observe = recorder.Observe }))
			s := speakerFor(m, 5, 0)
			must(must(m.NewConversation(nil, s.past(positions))).Call(t.Context(), s.say(1)))
			var text strings.Builder
			listing.Write(&text, recorder)
			writes, products := 0, 0
			for _, found := range step.FindAllStringSubmatch(text.String(), -1) {
				title := found[1]
				switch {
				case title == "serial": // Its steps are listed after it.
				case cache.MatchString(found[3]) && (title == "run scatter" || title == "run dynamic_update_slice"):
					writes++
				case cache.MatchString(found[3]):
					t.Errorf("a cache is written by: %s", found[0])
				case !cache.MatchString(found[2]), title == "run gather", title == "run dynamic_slice": // for the undo log
				case strings.Contains(title, "dot_general") || strings.HasPrefix(title, "chain"):
					products++
				default:
					t.Errorf("a cache is read by: %s", found[0])
				}
			}
			_, last, _ := strings.Cut(text.String(), "arena: ")
			arena := must(strconv.Atoi(strings.Fields(last)[0]))
			if writes < 2 || products < 2 || arena > 4*heads*positions*headSize/4 {
				t.Errorf("%d updates, %d products, and an arena that is no small part of a cache:\n%s", writes, products, &text)
			}
			if loop := regexp.MustCompile(`(for|reduce) i\d+ < 25[67] [{f]`).FindString(text.String()); loop != "" {
				t.Errorf("a loop runs to the bound, and not to the length: %s\n%s", loop, &text)
			}
		})
	}
}

func TestDecoding2048TokensNeedsTenPrograms(t *testing.T) {
	for _, name := range []string{"GroupQueryAttention", "Concat"} {
		plain, keeping := inPlace(t, decoders[name]), inPlace(t, decoders[name])
		s, c := speakerFor(plain, 6, 0), must(keeping.NewConversation(nil, nil))
		for n := range 2048 {
			in := s.say(1)
			must(c.Call(t.Context(), in))
			if n < 160 || (n+1)%128 < 3 { // The plain loop takes longer, so it skips lengths that are far from any bound.
				zeros := weft.From(make([]float32, heads*n*headSize), 1, heads, n, headSize)
				plainStep(t, plain, tensors{pasts[0]: zeros, pasts[1]: zeros}, in)
			}
		}
		if a, b := plain.Stats().Misses, keeping.Stats().Misses; a > 10 || b > 10 {
			t.Errorf("%s: the plain loop needs %d programs, and a conversation %d", name, a, b)
		}
	}
}

func TestAConversationThatCopiesSaysSo(t *testing.T) {
	appended := node("Concat", "all", of(pasts[0], "k4"), setting("axis", 2))
	for _, c := range []struct {
		name, cause string
		data        []byte
		options     []weft.Option
	}{
		{name: "rewritten", cause: "does more than add", data: spelledWith(appended, node("Neg", "present.0.key", of("all")))},
		{name: "prepended", cause: "does more than add", data: spelledWith(node("Concat", "present.0.key", of("k4", pasts[0]), setting("axis", 2)))},
		{name: "read again", cause: "does more than add", data: spelledWith(
			node("Concat", "other", of(pasts[0], "q4"), setting("axis", 2)), node("ReduceMean", "mean", of("other")), node("Add", "moved", of("k4", "mean")),
			node("Concat", "present.0.key", of(pasts[0], "moved"), setting("axis", 2)))},
		{name: "cut", cause: "is cut", data: spelledWith(appended, vector("one", 1), node("Mul", "axes", of("pick", "one")),
			node("Unsqueeze", "raised", of("all", "axes")), node("Squeeze", "present.0.key", of("raised", "axes")))},
		{name: "static", cause: "for each shape", data: spelled, options: []weft.Option{weft.WithStaticShapes()}},
	} {
		t.Run(c.name, func(t *testing.T) {
			strict := inPlace(t, c.data, c.options...)
			s := speakerFor(strict, 7, 0)
			past := s.past(63)
			_, err := must(strict.NewConversation(nil, past)).Call(t.Context(), s.say(1))
			expect.Is(t, err, weft.ErrUnsupported, pasts[0], c.cause)

			var told []error
			m := loadWith(t, c.data, append(c.options, weft.OnFallback(func(cause error) error { told = append(told, cause); return nil }))...)
			converse(t, must(m.NewConversation(nil, past)), loadWith(t, c.data, interpreted), s, past, 1, 1, 1)
			if len(told) != 1 {
				t.Errorf("the user is told %v", told)
			}
		})
	}
}

func TestConversationsRefuse(t *testing.T) {
	m := loadWith(t, spelled)
	for want, feeds := range map[string]map[string]string{
		`no result "z"`:     {"z": pasts[0]},
		`unknown input "z"`: {"y": "z"},
		"both feed":         {"present.0.key": pasts[0], "present.0.value": pasts[0]},
	} {
		_, err := m.NewConversation(feeds, nil)
		expect.Is(t, err, weft.ErrInvalid, want)
	}
	s := speakerFor(m, 8, 0)
	for want, state := range map[string]tensors{"no input that": {"x": s.noise(1)}, "wrong shape": {pasts[0]: s.noise(1)}, "absent": {pasts[0]: {}}} {
		_, err := m.NewConversation(nil, state)
		expect.Is(t, err, weft.ErrInvalid, want)
	}
	_, err := must(load(embedding)).NewConversation(nil, nil)
	expect.Is(t, err, weft.ErrInvalid, "which result feeds which input")
	_, err = new(weft.Conversation).Call(t.Context(), nil)
	expect.Is(t, err, weft.ErrInvalid, "nil or zero")

	c := must(m.NewConversation(nil, nil))
	_, err = c.Call(t.Context(), s.past(0))
	expect.Is(t, err, weft.ErrInvalid, "leave it out")
	_, err = c.Call(t.Context(), tensors{"x": s.noise(3, 1, heads*headSize)})
	expect.Is(t, err, weft.ErrInvalid, `missing input "pick"`)
	must(c.Call(t.Context(), s.say(2))) // The call that failed has not decided the batch.
	_, err = c.Call(t.Context(), speakerFor(m, 8, 0, 0).say(1))
	expect.Is(t, err, weft.ErrInvalid, "Concat")
	c.Close()
	_, err = c.State()
	expect.Is(t, err, weft.ErrInvalid, "closed")

	for _, options := range [][]weft.Option{nil, {interpreted}} {
		m := loadWith(t, spelled, options...)
		in := s.past(0)
		maps.Copy(in, s.say(1))
		delete(in, "pick")
		_, err = must(m.NewConversation(map[string]string{"y": "pick"}, nil)).Call(t.Context(), in)
		expect.Is(t, err, weft.ErrInvalid, "start the conversation with a tensor")
		_, err = must(m.NewConversation(map[string]string{"y": "pick"}, tensors{"pick": weft.Scalar[int64](0)})).Call(t.Context(), in)
		expect.Is(t, err, weft.ErrInvalid, "cannot feed")
	}
}

// A state need not grow. This one counts how often each of its rows has been picked.
func TestAConversationKeepsAStateOfAFixedLength(t *testing.T) {
	m := inPlace(t, model(21, input("counts", float32Type, -1), input("at", int64Type, 1, 1), ones("one", 1),
		node("ScatterND", "next", of("counts", "at", "one"), attribute("reduction", field(4, "add"))), output("next")))
	want := make([]float32, 5000)
	c := must(m.NewConversation(map[string]string{"next": "counts"}, tensors{"counts": weft.From(slices.Clone(want))}))
	for _, at := range []int64{4999, 7, 7} {
		must(c.Call(t.Context(), tensors{"at": weft.From([]int64{at}, 1, 1)}))
		want[at]++
	}
	wantElements(t, weft.Data[float32](must(c.State())["counts"]), want...)
}

// summing appends x to its past, and gives the sum of all that it has seen.
var summing = model(21, namedInput("x", float32Type, "new"), namedInput("past", float32Type, "seen"),
	node("Concat", "present", of("past", "x"), setting("axis", 0)), node("ReduceSum", "sum", of("present"), setting("keepdims", 0)),
	output("sum"), output("present"))

func BenchmarkToken(b *testing.B) {
	for name, data := range decoders {
		m := loadWith(b, data)
		s := speakerFor(m, 9, 0)
		past := s.past(1100)
		b.Run(name+"/plain", func(b *testing.B) {
			s.said = 1100
			in := s.say(1)
			for b.Loop() {
				plainStep(b, m, maps.Clone(past), in)
			}
		})
		b.Run(name+"/conversation", func(b *testing.B) {
			var c *weft.Conversation
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				if i%100 == 0 {
					s.said, c = 1050, must(m.NewConversation(nil, s.past(1050)))
					must(c.Call(b.Context(), s.say(1)))
				}
				in := s.say(1)
				b.StartTimer()
				must(c.Call(b.Context(), in))
			}
		})
	}
}
