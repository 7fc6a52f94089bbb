package weft

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

// piecesPerProgram is how many pieces of a model that is cut count as one program, for the size of the cache.
const piecesPerProgram = 8

// prepareCuts lets the model run in pieces, if that turns out to be needed.
func (m *Model) prepareCuts(staged *dataflow.Model, config dispatch.Config) {
	m.pieces = staged.NewRunner(max(config.CacheSize, config.CacheSize*piecesPerProgram), func(f *ir.Func) (dataflow.Executable, error) {
		return m.fn.inner.CompilePiece(f)
	})
}

func (m *Model) isCut() bool { return m != nil && m.cut.Load() }

// turnsOutCut reports whether err says that the model must run in pieces, as it then does from now on.
func (m *Model) turnsOutCut(err error) bool {
	if _, needed := errors.AsType[*dataflow.NeedsCut](err); !needed {
		return false
	}
	m.cut.Store(true)
	return true
}

func (m *Model) callPieces(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) (err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	if ctx == nil || out == nil {
		invalid("the context and the pointer to the result must not be nil")
	}
	inputs, _, err := m.bind(in)
	if err != nil {
		return err
	}
	arrays := make([]*array.Array, len(inputs))
	for i, input := range inputs {
		if input.v.Traced() {
			invalid("an argument is traced: Call takes data, so within a traced function use Apply")
		}
		arrays[i] = input.v.Array()
	}
	if arrays, err = m.pieces.Run(ctx, arrays); err != nil {
		return err
	}
	*out = make(map[string]Tensor, len(arrays))
	for i, port := range m.source.Outputs() {
		(*out)[port.Name] = Tensor{trace.Concrete(arrays[i])}
	}
	return nil
}

func (m *Model) compileFirstPiece(ctx context.Context, in map[string]Tensor) (_ *Program, err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	_, types, err := m.bind(in)
	if err != nil {
		return nil, err
	}
	first, err := m.pieces.Prepare(ctx, types)
	if err != nil {
		return nil, err
	}
	piece := first.(*dispatch.Piece[map[string]Tensor, map[string]Tensor])
	return &Program{Backend(piece.Backend()), piece.ScratchBytes(), piece.Source, piece.Fallbacks}, nil
}

func asFault(err *error) {
	if *err != nil {
		*err = trace.AsFault(*err)
	}
}
