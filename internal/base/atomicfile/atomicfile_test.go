package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	check(t, os.WriteFile(path, []byte("old"), 0o640))
	return path
}

// wantOnlyFile checks a file's content, and that nothing was left beside it.
func wantOnlyFile(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != want || len(entries) != 1 {
		t.Errorf("got %q among %d files, want %q alone", got, len(entries), want)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestFailedWriteChangesNothing(t *testing.T) {
	path := oldFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	fail := func(w io.Writer) error { return errors.Join(writeNew(w), io.ErrShortWrite) }
	interrupt := func(w io.Writer) error { cancel(); return writeNew(w) }
	for _, write := range []func(io.Writer) error{fail, interrupt} {
		if Write(ctx, path, write) == nil {
			t.Error("got no error")
		}
		wantOnlyFile(t, path, "old")
	}
}

func TestWriteFollowsLinksAndKeepsMode(t *testing.T) {
	path, link := oldFile(t), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	if _, err := os.Readlink(link); err != nil { // Wine reports success and makes no link
		t.Skip(err)
	}
	before, err := os.Stat(path)
	check(t, err)
	check(t, Write(t.Context(), link, writeNew))
	wantOnlyFile(t, path, "new")
	after, err := os.Stat(path)
	check(t, err)
	if after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}
