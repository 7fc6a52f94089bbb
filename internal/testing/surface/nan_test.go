package surface

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// TestNoToleranceAdmitsNaN finds math.Abs(got-want) > tolerance in tests, which is false if got is NaN.
func TestNoToleranceAdmitsNaN(t *testing.T) {
	files := token.NewFileSet()
	for _, path := range sources(t) {
		if !strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if test, ok := node.(*ast.BinaryExpr); ok && (test.Op == token.GTR || test.Op == token.GEQ) && isDistance(test.X) {
				t.Errorf("%v: NaN passes this comparison: use expect.Near, or negate <=", files.Position(test.Pos()))
			}
		}
	}
}

func isDistance(x ast.Expr) bool {
	text := types.ExprString(x)
	return strings.Contains(text, "math.Abs(") || strings.Contains(text, "cmplx.Abs(")
}
