package dispatch

import (
	"context"

	"github.com/weft/weft/internal/ir"
)

// Piece is a function that was compiled with a Func's options, and runs within its limit on scratch memory.
type Piece[In, Out any] struct {
	Program
	owner *Func[In, Out]
}

// CompilePiece compiles a function that uses no variables. The caller must close it.
func (f *Func[In, Out]) CompilePiece(source *ir.Func) (*Piece[In, Out], error) {
	p := &program[Out]{traced: source}
	if err := f.generate(p); err != nil {
		return nil, err
	}
	if err := p.CheckMemory(); err != nil {
		p.Close()
		return nil, err
	}
	return &Piece[In, Out]{Program{Executable: p.Executable, Source: source}, f}, nil
}

// Run is that of the Executable, but first waits for scratch memory.
func (p *Piece[In, Out]) Run(ctx context.Context, params, results [][]byte) error {
	return p.owner.run(ctx, &call[In]{params: params, results: results}, &program[Out]{Executable: p.Executable})
}
