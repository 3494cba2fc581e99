package tensorfile

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// The names under which Hugging Face's libraries save a model in a folder.
const (
	wholeName = "model.safetensors"
	indexName = "model.safetensors.index.json"
)

// Shards are the open files of a checkpoint, with all that they list.
type Shards struct {
	Contents
	files []*os.File
}

// Open reads the headers of a checkpoint. The path is a safetensors file, an index of shards,
// whose name ends in .json, or a folder with one of those under its usual name. The caller
// closes the result. Errors name the file.
func Open(path string) (*Shards, error) {
	path, err := findIn(path)
	if err != nil {
		return nil, err
	}
	s := &Shards{Contents: Contents{map[string]Entry{}, map[string]string{}}}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		err = s.addIndexed(path)
	} else {
		_, err = s.add(path)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// findIn returns path, or if that is a folder, the file in it to start from.
func findIn(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, nil
	}
	found := slices.DeleteFunc([]string{filepath.Join(path, wholeName), filepath.Join(path, indexName)}, func(file string) bool {
		_, err := os.Lstat(file)
		return errors.Is(err, os.ErrNotExist)
	})
	switch len(found) {
	case 0:
		return "", errs.Argument("the folder %s has neither %s nor %s", path, wholeName, indexName)
	case 2:
		return "", errs.Argument("the folder %s has both %s and %s: give the path of one", path, wholeName, indexName)
	}
	return found[0], nil
}

func (s *Shards) addIndexed(path string) error {
	file, _, err := s.open(path)
	if err != nil {
		return err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.NewDecoder(io.LimitReader(file, maxHeader)).Decode(&index); err != nil {
		return errs.Argument("%s is no index of shards (%.200s)", path, err)
	}
	if len(index.Shards) == 0 {
		return errs.Argument("%s is no index of shards: it lacks a weight_map", path)
	}
	opened := map[string]Contents{}
	for _, name := range sortedKeys(index.Shards) {
		shard := index.Shards[name]
		// Links are followed, since Hugging Face's cache has one in the place of every file.
		if !filepath.IsLocal(shard) {
			return errs.Argument("%s names the shard %.100q, which is not inside its folder", path, shard)
		}
		if _, ok := opened[shard]; !ok {
			if opened[shard], err = s.add(filepath.Join(filepath.Dir(path), shard)); err != nil {
				return err
			}
		}
		if _, ok := opened[shard].Entries[name]; !ok {
			return errs.Argument("%s says that %.100q is in %.100q, which lacks it", path, name, shard)
		}
	}
	return nil
}

// add opens one more shard, and returns what it lists.
func (s *Shards) add(path string) (Contents, error) {
	file, size, err := s.open(path)
	if err != nil {
		return Contents{}, err
	}
	shard, err := readHeader(file, size)
	if err != nil {
		return Contents{}, errs.In(path, err)
	}
	for _, name := range sortedKeys(shard.Entries) {
		if _, ok := s.Entries[name]; ok {
			return Contents{}, errs.Argument("%s has %.100q, and so has another shard", path, name)
		}
	}
	maps.Copy(s.Entries, shard.Entries)
	maps.Copy(s.Metadata, shard.Metadata)
	return shard, nil
}

func (s *Shards) open(path string) (*os.File, int64, error) {
	size, err := regularSize(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, fileio.Failure(err)
	}
	s.files = append(s.files, file)
	return file, size, nil
}

// Close closes the files, after which no entry can be read.
func (s *Shards) Close() (err error) {
	for _, file := range s.files {
		err = errors.Join(err, file.Close())
	}
	return fileio.Failure(err)
}
