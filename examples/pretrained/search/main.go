// Command search finds the lines of a file that are nearest in meaning to a query, with MiniLM loaded from ONNX.
//
//	go run ./search "How do I bake bread?"
//	go run ./search -in notes.txt -top 5 "first query" "second query"
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/weft/weft/examples/pretrained/internal/hub"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
	"github.com/weft/weft/onnx"
)

//go:embed sample.txt
var sample string

func main() {
	model := flag.String("model", "Xenova/all-MiniLM-L6-v2", "a model's name on Hugging Face, or its folder")
	in := flag.String("in", "", "a `file` with a document on each line (default a small sample)")
	top := flag.Int("top", 3, "how many documents to show for each query")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 || *top < 1 {
		log.Print("usage: search [flags] QUERY..., with -top above 0")
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	documents, err := readDocuments(*in)
	if err == nil {
		err = search(ctx, *model, documents, flag.Args(), *top, os.Stdout, os.Stderr)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readDocuments(path string) (documents []string, err error) {
	text := sample
	if path != "" {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text = string(data)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			documents = append(documents, line)
		}
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s has no text", path)
	}
	return documents, nil
}

func search(ctx context.Context, model string, documents, queries []string, top int, stdout, stderr io.Writer) error {
	vectors, err := embedTexts(ctx, model, slices.Concat(documents, queries), stderr)
	if err != nil {
		return err
	}
	for i, query := range queries {
		fmt.Fprintln(stdout, query)
		order, cosines := rank(vectors[:len(documents)], vectors[len(documents)+i])
		for _, found := range order[:min(top, len(order))] {
			fmt.Fprintf(stdout, "%7.3f  %s\n", cosines[found], documents[found])
		}
	}
	return nil
}

func embedTexts(ctx context.Context, name string, texts []string, progress io.Writer) ([][]float32, error) {
	ids, err := sentence.Tokenize(ctx, name, texts, progress)
	if err != nil {
		return nil, err
	}
	path, err := hub.File(ctx, name, "onnx/model.onnx", progress)
	if err != nil {
		return nil, err
	}
	model, err := onnx.Load(path)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	e := newEmbedder(model.Apply)
	defer e.Close()
	return e.embed(ctx, ids)
}
