package main

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/peer"
	"github.com/weft/weft/tensorfile"
)

// The context has a whole span and part of another.
var tiny = config{
	Type: "gpt2", Activation: "gelu_new", Scaled: true, Tied: true,
	Layers: 2, Heads: 3, Width: 24, Context: 200, Vocabulary: 53, End: -1, Epsilon: 1e-5,
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loadTiny saves random weights for tiny, and loads them as a model that claims to be c.
func loadTiny(t *testing.T, c config) (*gpt2, plainWeights, error) {
	r, plain, tensors := rand.New(rand.NewPCG(1, 2)), plainWeights{}, map[string]weft.Tensor{}
	assemble(tiny, func(name string, dims ...int) weft.Tensor {
		for range weft.Zeros(weft.Bool, dims...).Size() {
			plain[name] = append(plain[name], float32(r.NormFloat64()/2))
		}
		tensors["transformer."+name] = weft.From(plain[name], dims...)
		return weft.Tensor{}
	})
	configPath, weightsPath := filepath.Join(t.TempDir(), "config.json"), filepath.Join(t.TempDir(), "model.safetensors")
	data, err := json.Marshal(c)
	must(t, errors.Join(err, os.WriteFile(configPath, data, 0o600), tensorfile.Save(weightsPath, tensors)))
	m, err := load(configPath, weightsPath)
	return m, plain, err
}

func tinyDecoder(t *testing.T) (*decoder, plainWeights) {
	m, plain, err := loadTiny(t, tiny)
	must(t, err)
	d, err := newDecoder(t.Context(), m)
	must(t, err)
	t.Cleanup(d.step.Close)
	return d, plain
}

func randomTokens(n int) (ids []int) {
	for r := rand.New(rand.NewPCG(uint64(n), 3)); len(ids) < n; {
		ids = append(ids, r.IntN(tiny.Vocabulary))
	}
	return ids
}

func TestLogitsMatchPlainGo(t *testing.T) {
	d, plain := tinyDecoder(t)
	text := randomTokens(tiny.Context)
	want := plain.logits(tiny, text)
	for _, sizes := range [][]int{slices.Repeat([]int{1}, 200), {200}, {5, 1, 32, 2, 70, 17, 1, 1, 39, 3, 29}} {
		c := d.converse()
		for _, n := range sizes {
			must(t, c.add(t.Context(), text[c.length:][:n]...))
			for id, got := range weft.Data[float32](c.logits) {
				if !(math.Abs(float64(got)-want[c.length-1][id]) < 1e-4) {
					t.Fatalf("in %d parts, after %d tokens: logit %d is %v, want %v", len(sizes), c.length, id, got, want[c.length-1][id])
				}
			}
		}
	}
}

// checkSharing runs the prompts one at a time and then all at once, and returns the tokens that they gave.
func checkSharing(t *testing.T, d *decoder, prompts [][]int, limit int) [][]int {
	talk := func(prompt []int) (ids []int, logits []float32) {
		c := d.converse()
		if err := c.complete(t.Context(), prompt, limit, greedy, func(id int) { ids = append(ids, id) }); err != nil {
			t.Error(err)
			return nil, nil
		}
		return ids, weft.Data[float32](c.logits)
	}
	ids, logits := make([][]int, len(prompts)), make([][]float32, len(prompts))
	for i, prompt := range prompts {
		ids[i], logits[i] = talk(prompt)
	}
	var together sync.WaitGroup
	for i, prompt := range prompts {
		together.Go(func() {
			if got, last := talk(prompt); !slices.Equal(got, ids[i]) || !slices.Equal(last, logits[i]) {
				t.Errorf("conversation %d gave %v among others and %v alone, or its last logits differ", i, got, ids[i])
			}
		})
	}
	together.Wait()
	if compiled := d.step.Stats().Misses; compiled != 2 {
		t.Errorf("%d programs were compiled, want one for a token and one for a chunk", compiled)
	}
	return ids
}

func TestEightConversationsShareOneStep(t *testing.T) {
	d, _ := tinyDecoder(t)
	var prompts [][]int
	for i := range 8 {
		prompts = append(prompts, randomTokens(1+27*i))
	}
	for i, ids := range checkSharing(t, d, prompts, 40) {
		if want := min(40, tiny.Context+1-len(prompts[i])); len(ids) != want {
			t.Errorf("conversation %d made %d tokens, want %d", i, len(ids), want)
		}
	}
}

func TestRealTextMatchesTransformers(t *testing.T) {
	expected := peer.Expected(t, "..").Completions
	d, tokenizer, err := open(t.Context(), settings{model: *peer.GPT2}, io.Discard)
	must(t, err)
	var prompts [][]int
	for _, c := range expected {
		prompts = append(prompts, tokenizer.Encode(c.Prompt))
	}
	for i, ids := range checkSharing(t, d, prompts, expected[0].Limit) {
		if got := tokenizer.Decode(ids...); got != expected[i].Text {
			t.Errorf("after %q\n got %q\nwant %q", expected[i].Prompt, got, expected[i].Text)
		}
	}
}

func TestRefusals(t *testing.T) {
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	d, _ := tinyDecoder(t)
	c := d.converse()
	refused(c.add(t.Context(), randomTokens(201)...), "at most 200")
	refused(c.add(t.Context(), 53), "53")
	refused(c.complete(t.Context(), nil, 1, greedy, nil), "empty")
	deeper, other, untied := tiny, tiny, tiny
	deeper.Layers, other.Type, untied.Tied = 3, "llama", false
	_, _, err := loadTiny(t, deeper)
	refused(err, "h.2.ln_1.weight[24]")
	_, _, err = loadTiny(t, other)
	refused(err, "llama")
	_, _, err = loadTiny(t, untied)
	refused(err, "untied")
}

func TestSamplerFollowsTheLogits(t *testing.T) {
	pick, counts := sampler(2, rand.New(rand.NewPCG(4, 5))), make([]float64, 3)
	for range 4000 {
		counts[pick([]float32{-1e4, 0, float32(2 * math.Log(3))})]++
	}
	if counts[0] != 0 || !(math.Abs(counts[1]-1000) <= 100) {
		t.Errorf("drew %v, want about [0 1000 3000]", counts)
	}
}
