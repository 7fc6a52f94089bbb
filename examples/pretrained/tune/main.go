// Command tune teaches MiniLM which documents some queries should find, with low-rank adapters, and saves it as ONNX.
//
//	go run ./tune -out tuned
//	go run ./search -model tuned -in documents.txt "Is Heron down?"
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/hub"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
	"github.com/weft/weft/onnx"
)

// sample has the code names of a made-up company, which no pretrained model knows.
//
//go:embed sample.tsv
var sample string

type settings struct {
	model, in, out string
	layers         *regexp.Regexp
	rank, epochs   int
	rate           float64
}

func defaults() settings {
	return settings{model: "Xenova/all-MiniLM-L6-v2", layers: regexp.MustCompile("query|value"), rank: 8, epochs: 20, rate: 2e-3}
}

func main() {
	s := defaults()
	flag.StringVar(&s.model, "model", s.model, "a model's name on Hugging Face, or its folder")
	flag.StringVar(&s.in, "in", "", "a `file` with a query, a tab and its document on each line (default a small sample)")
	flag.StringVar(&s.out, "out", "", "the `folder` for the tuned model and its tokenizer")
	flag.TextVar(s.layers, "layers", s.layers, "a `regexp` for the layers that get adapters")
	flag.IntVar(&s.rank, "rank", s.rank, "the rank of an adapter")
	flag.IntVar(&s.epochs, "epochs", s.epochs, "the passes over the pairs")
	flag.Float64Var(&s.rate, "rate", s.rate, "the learning rate")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 || s.out == "" || s.rank < 1 || s.epochs < 1 || !(s.rate > 0) {
		log.Print("usage: tune -out FOLDER [flags], with -rank, -epochs and -rate above 0")
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	pairs, err := readPairs(ctx, s, os.Stderr)
	if err == nil {
		_, _, err = tune(ctx, s, pairs, os.Stderr)
	}
	if err == nil {
		err = copyTokenizer(ctx, s, os.Stderr)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// tune trains adapters, and saves the model with them merged into its weights.
func tune(ctx context.Context, s settings, pairs []pair, progress io.Writer) (tuner, adapters, error) {
	original, err := hub.File(ctx, s.model, "onnx/model.onnx", progress)
	if err != nil {
		return tuner{}, nil, err
	}
	if err := os.MkdirAll(s.out, 0o777); err != nil {
		return tuner{}, nil, err
	}
	model, err := onnx.Load(original)
	if err != nil {
		return tuner{}, nil, err
	}
	t, a, err := newTuner(model, batchOf(pairs[:1]), s.layers, s.rank, weft.NewKey(0))
	if err == nil {
		a, err = t.train(ctx, a, pairs, s.epochs, s.rate, progress)
	}
	if err == nil {
		err = onnx.Save(filepath.Join(s.out, "model.onnx"), original, t.weights(a))
	}
	return t, a, err
}

func readPairs(ctx context.Context, s settings, progress io.Writer) ([]pair, error) {
	text := sample
	if s.in != "" {
		data, err := os.ReadFile(s.in)
		if err != nil {
			return nil, err
		}
		text = string(data)
	}
	texts, err := splitPairs(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.in, err)
	}
	ids, err := sentence.Tokenize(ctx, s.model, texts, progress)
	pairs := make([]pair, len(ids)/2)
	for i := range pairs {
		pairs[i] = pair{ids[2*i], ids[2*i+1]}
	}
	return pairs, err
}

// splitPairs lists each query and then its document.
func splitPairs(text string) (texts []string, err error) {
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if query, document, found := strings.Cut(line, "\t"); found {
			texts = append(texts, query, document)
		} else if line != "" {
			return nil, fmt.Errorf("line %d needs a query, a tab and a document", i+1)
		}
	}
	if len(texts) < 4 {
		return nil, errors.New("training needs at least two pairs")
	}
	return texts, nil
}

// copyTokenizer makes the folder one that the search example takes.
func copyTokenizer(ctx context.Context, s settings, progress io.Writer) error {
	path, err := hub.File(ctx, s.model, "tokenizer.json", progress)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.out, "tokenizer.json"), data, 0o666)
}
