// Package hub finds a model's files: in a folder, or on Hugging Face by name. It shares the cache
// of Hugging Face's own clients and reads their variables: HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE,
// HF_HUB_CACHE, HF_HOME and XDG_CACHE_HOME.
//
// It stands in for github.com/gomlx/go-huggingface, which needs a newer Go than weft does.
package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
)

var (
	modelName  = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// File returns the path of a model's file, such as "onnx/model.onnx". If model is a folder, the
// file is there under that name or its last element. Otherwise model is a name such as
// "distilbert/distilgpt2", and the file is fetched unless it is cached. Downloads are shown on progress.
func File(ctx context.Context, model, file string, progress io.Writer) (string, error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		for _, name := range []string{file, path.Base(file)} {
			if found := filepath.Join(model, name); exists(found) {
				return found, nil
			}
		}
		return "", fmt.Errorf("the folder %s has no %s", model, file)
	}
	if !modelName.MatchString(model) {
		return "", fmt.Errorf("%q is neither a folder nor a model's name", model)
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", err
	}
	repository := filepath.Join(cache, "models--"+strings.ReplaceAll(model, "/", "--"))
	// The first download fixes the commit, so that a model's files never come from two.
	ref, revision := filepath.Join(repository, "refs", "main"), "main"
	if commit, err := os.ReadFile(ref); err == nil && commitHash.Match(commit) {
		revision = string(commit)
	}
	if cached := filepath.Join(repository, "snapshots", revision, file); exists(cached) {
		return cached, nil
	}
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return "", fmt.Errorf("%s of %s is not in %s, and HF_HUB_OFFLINE is set", file, model, cache)
	}
	endpoint := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	url := func(revision string) string { return endpoint + "/" + path.Join(model, "resolve", revision, file) }
	commit, checksum, err := describe(ctx, url(revision))
	if err == nil {
		err = download(ctx, url(commit), filepath.Join(repository, "snapshots", commit, file), checksum, progress)
	}
	if err != nil {
		return "", fmt.Errorf("there is no folder %s, and fetching %s failed: %w", model, url(revision), err)
	}
	return filepath.Join(repository, "snapshots", commit, file), writeWhole(ref, func(w io.Writer) error {
		_, err := io.WriteString(w, commit)
		return err
	})
}

func cacheFolder() (string, error) {
	if cache := os.Getenv("HF_HUB_CACHE"); cache != "" {
		return cache, nil
	}
	if home := os.Getenv("HF_HOME"); home != "" {
		return filepath.Join(home, "hub"), nil
	}
	if caches := os.Getenv("XDG_CACHE_HOME"); caches != "" {
		return filepath.Join(caches, "huggingface", "hub"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".cache", "huggingface", "hub"), err
}

func send(ctx context.Context, client *http.Client, method, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // a redirect to another domain drops it
	}
	response, err := client.Do(request)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		return nil, errors.Join(errors.New(response.Status), response.Body.Close())
	}
	return response, err
}

// describe returns the commit that url stands for, and the file's tag, which for a large file is its SHA-256.
func describe(ctx context.Context, url string) (commit, tag string, err error) {
	// The hub describes a file as it redirects to the server that holds it.
	client := &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if next.Response.Header.Get("X-Repo-Commit") != "" || len(before) >= 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := send(ctx, client, http.MethodHead, url)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close() //nolint:errcheck // it is empty
	commit = response.Header.Get("X-Repo-Commit")
	if !commitHash.MatchString(commit) {
		return "", "", errors.New("the answer names no commit")
	}
	return commit, strings.Trim(cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("Etag")), `"`), nil
}

func download(ctx context.Context, url, name, tag string, progress io.Writer) error {
	response, err := send(ctx, http.DefaultClient, http.MethodGet, url)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	bar := progressbar.NewOptions64(response.ContentLength, progressbar.OptionSetWriter(progress),
		progressbar.OptionSetDescription(filepath.Base(name)), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish())
	defer bar.Close() //nolint:errcheck // it only draws
	return writeWhole(name, func(w io.Writer) error {
		hash := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, hash, bar), response.Body); err != nil {
			return err
		}
		if got := hex.EncodeToString(hash.Sum(nil)); len(tag) == len(got) && tag != got {
			return fmt.Errorf("the file's SHA-256 is %s, not %s", got, tag)
		}
		return nil
	})
}

// writeWhole makes a file appear complete or not at all.
func writeWhole(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(name), ".*.incomplete")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // it is gone once renamed
	if err := errors.Join(write(partial), partial.Chmod(0o644), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), name)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
