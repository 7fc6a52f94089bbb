// Package text runs the ops on strings of a package that was compiled ahead of time. It is for generated code to call.
//
// Each package below it links the ops of one kind of model, so that a program has only those that it may need.
package text

import (
	"github.com/weft/weft/aot/rt"
	"github.com/weft/weft/internal/run/text"
	_ "github.com/weft/weft/internal/run/text/basic" // every kind of model has these
	"github.com/weft/weft/internal/run/text/stored"
)

// Load is for [rt.Program.WithSteps].
func Load(data []byte) (func() rt.Steps, error) {
	calls, err := stored.Decode(data)
	if err != nil {
		return nil, err
	}
	return func() rt.Steps { return &steps{calls: calls} }, nil
}

type steps struct {
	text.Table
	calls []text.Call
}

func (s *steps) Serve(call int, operands, results [][]byte) error {
	return s.calls[call].Serve(&s.Table, operands, results)
}
