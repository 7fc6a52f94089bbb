package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"golang.org/x/text/encoding/unicode"
)

// The models are those of testdata/make_tables.py.
const (
	customers = "testdata/customers.onnx" // label = plan; scores = [age + visits, -age] * scale, as maps with the keys -1 and 7
	doubling  = "testdata/doubling.onnx"  // y = 2 * X, for X of float32[N,2]
	mapped    = "testdata/mapped.onnx"    // y = the values of "b" and "=a" in a map; maps has them with those keys again
)

// scored runs a model on a table, and gives the table of its results.
func scored(t *testing.T, model, content string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.csv")
	args := append([]string{"run", model, "--inputs", save(t, "in.CSV", content), "--output", out}, flags...)
	wantEqual(t, command(t.Context(), args...), outcome{})
	text, _ := os.ReadFile(out) // what is absent compares as empty
	return string(text)
}

func TestCSVAsUsersSaveIt(t *testing.T) {
	const clean = "age,visits,plan\n1.5,2,büro\n,3,\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for _, content := range []string{
		clean, wide, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n \r\n", "\n" + strings.TrimSpace(clean),
		"\"age\",\"visits\",\"plan\"\n\" 1.5\",\"+2\",\"büro\"\nNaN,3.0,\"\"\n",
		"id,Plan, Visits ,AGE\n8,büro,2,15e-1\n9,,3,\n", // by name
		",a,b,c,\n0,1.5,2,büro,\n1,,3,,\n",              // by order, after an index
		"Unnamed: 0,0,1,2\n0,1.5,2,büro\n1,,3,\n",
	} {
		wantEqual(t, scored(t, customers, content), "label,-1,7\nbüro,3.5,-1.5\n,NaN,NaN\n")
	}
}

func TestCSVShapes(t *testing.T) {
	wantEqual(t, scored(t, doubling, ",u,v\n0,1,2\n1,-3,0.1\n"), "y_0,y_1\n2,4\n-6,0.2\n")
	wantEqual(t, scored(t, doubling, "X_1,X_0\n1,2\n"), "y_0,y_1\n4,2\n")
	wantEqual(t, scored(t, doubling, "u,v\n"), "y_0,y_1\n")
	wantEqual(t, scored(t, doubling, "u,v\n1,2\n3,4\n", "--vmap", "X"), "y_0,y_1\n2,4\n6,8\n")
	wantEqual(t, scored(t, mapped, "=a,b\n1,2\n,3\n"), "y_0,y_1,b,'=a\n2,1,2,1\n3,0,3,0\n")
	wantOutput(t, "y: float32[1,2] [[2 4]]", []string{"run", doubling, "--input", "X=" + save(t, "x.csv", "u,v\n1,2\n")})
}

func TestCSVKeepsTextAsText(t *testing.T) {
	content := "plan\n=1+1\n-2\n@a\n\"two\nlines\"\n\na-b\n\n"
	wantEqual(t, scored(t, customers, content, "--fetch", "label"), "label\n'=1+1\n'-2\n'@a\n\"two\nlines\"\n\"\"\na-b\n")
}

func TestCSVNotesLikelySlips(t *testing.T) {
	got := command(t.Context(), "run", customers, "--fetch", "label", "--inputs", save(t, "in.csv", "id,plan\n1, team\n,\n"))
	for _, words := range []string{`line 2: the spaces around " team"`, "line 3 has only empty cells"} {
		if got.Status != exitSuccess || !strings.Contains(got.Stderr, words) {
			t.Errorf("got %+v, want a note with %q", got, words)
		}
	}
}

func TestCSVRefusals(t *testing.T) {
	for content, words := range map[string]string{
		"":                           "the file is empty",
		"age;visits;plan\n1,5;2;a\n": "separated by semicolons",
		"\"age\"\t\"visits\"\t\"plan\"\n1\t2\ta\n": "separated by tabs",
		"age,visits,plan\r1,2,a\r":                 "carriage return",
		"age,visits,plan\n1,2,b\xfcro\n":           "line 2 is not UTF-8",
		"a\x00g\x00e\x00":                          "UTF-16",
		"Customers\nage,visits,plan\n1,2,a\n":      "remove any title",
		"Customers,,\nage,visits,plan\n1,2,a\n":    "remove any title",
		"Customers,,\nu,v,w\n1,2,a\n":              "remove any title",
		"1.5,2,a\n1,2,a\n":                         "must be a header",
		"age,visits,plan\n1,5,2,a\n":               "line 2 has 4 cells, but the header has 3: write numbers with a decimal point",
		"age,visits,plan\n\"1,5\",2,a\n":           `line 2, column "age": "1,5" has a decimal comma`,
		"age,visits,plan\n1,2,a\n1,2\n":            "line 3 has 2 cells",
		"age,visits,plan\n1,2,a\"b\n":              "line 2",
		"age,visits,plan\nN/A,2,a\n":               `"N/A" is not a number`,
		"age,visits,plan\n1e39,2,a\n":              "too large for float32",
		"age,visits,plan\n1,,a\n":                  "missing, which int64 cannot express",
		"age,visits,plan\n1,2.5,a\n":               "2.5 is not a value of int64",
		"age,visits,plan,age\n1,2,a,3\n":           `2 columns have the name "age"`,
		"visit,age,plan\n1,2,a\n":                  `no column has the name "visits", and by order the column "age" is out of place`,
		"u,v\n1,2\n":                               "takes 3 columns, but the file has 2",
	} {
		wantRefusal(t, words, "run", customers, "--inputs", save(t, "in.csv", content))
	}
	// The index must not pass for the column that is lacking.
	wantRefusal(t, "takes 2 columns, but the file has 1", "run", doubling, "--inputs", save(t, "in.csv", ",u\n0,1\n"))
	wantRefusal(t, "make no table", "run", axpy, "--inputs", axpyInputs(t, nil), "--output", filepath.Join(t.TempDir(), "out.csv"))
}

func TestChoosesResultsAndOverridesWeights(t *testing.T) {
	scale := "scale=" + saveArray(t, array.From([]float32{10}, 1))
	wantEqual(t, scored(t, customers, "age,visits\n1,2\n", "--fetch", "scores", "--input", scale), "-1,7\n30,-10\n")
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", axpyInputs(t, nil), "--fetch", "out1"), outcome{Stdout: "out1: float32[]\n12\n"})
	wantRefusal(t, `no result "score"`, "run", customers, "--fetch", "score")
}

func TestInspectShowsMetadata(t *testing.T) {
	wantOutput(t, "metadata name customers description Scores customers. producer make_tables 1.0 owner sales", []string{"inspect", customers})
	wantOutput(t, "weights that may be given as inputs scale", []string{"inspect", customers})
	wantOutput(t, "scores float32[?,2] with the columns -1, 7", []string{"inspect", customers})
}
