package matrixfile_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

func written(t *testing.T, write func(w io.Writer) error) string {
	t.Helper()
	var b bytes.Buffer
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func zipped(t *testing.T, name, content string) string {
	return written(t, func(w io.Writer) error {
		z := zip.NewWriter(w)
		member, err := z.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(member, content)
		}
		return errors.Join(err, z.Close())
	})
}

func gzipped(t *testing.T, content string) string {
	return written(t, func(w io.Writer) error {
		z := gzip.NewWriter(w)
		_, err := io.WriteString(z, content)
		return errors.Join(err, z.Close())
	})
}

func TestOpenKnowsFormats(t *testing.T) {
	for format, files := range map[matrixfile.Format][]string{
		matrixfile.NPZ:          {zipped(t, "x.npy", "")},
		matrixfile.Safetensors:  {"\x80\x02\x00\x00\x00\x00\x00\x00{", "\xff\xfe\x00\x00\x00\x00\x00\x00{"},
		matrixfile.Parquet:      {"PAR1\x15\x04"},
		matrixfile.GraphML:      {"<graphml>", "\ufeff<?xml version='1.0'?>\n<!-- a -->\n<graphml\nxmlns=''>"},
		matrixfile.MatrixMarket: {"% a\n%%MatrixMarket matrix", "\xff\xfem\x00a\x00t\x00r\x00i\x00x\x00m\x00a\x00r\x00k\x00e\x00t\x00"},
		matrixfile.Delimited: {
			"", "PAR1,PAR2\n", "PAR1\tF2\n", "[id],[name]\n", "{3F25-04E0},{9A0C-0305}\n", "<a> <b> <c> .\n", "<a>,<graphml>\n",
			"graph theory {'weight': 4}\n", "graph theory {}\n", "graph [x]\n", "MATLAB Octave\n", "BZh1 ARROW1\n", "\xff\xfe0\x00 \x001\x00",
			strings.Repeat("a", 256) + "mustard,ketchup\n",
		},
	} {
		for _, content := range files {
			for _, file := range []string{content, gzipped(t, content)} {
				s, err := matrixfile.Open(strings.NewReader(file))
				if err != nil || s.Format != format {
					t.Errorf("%q is %s, %v, want %s", content, s.Format, err, format)
				} else if got, _ := io.ReadAll(s); string(got) != content {
					t.Errorf("%q reads as %q", content, got)
				}
			}
		}
	}
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	archive := written(t, func(w io.Writer) error { return tar.NewWriter(w).WriteHeader(&tar.Header{Name: "edges.csv"}) })
	for want, files := range map[string][]string{
		"Excel":            {zipped(t, "[Content_Types].xml", ""), zipped(t, "docProps/app.xml", ""), "\xd0\xcf\x11\xe0\xa1\xb1"},
		"OpenDocument":     {zipped(t, "mimetype", "application/vnd.oasis.opendocument.spreadsheet")},
		"PyTorch":          {zipped(t, "graph/data.pkl", ""), "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"},
		"pickle":           {"\x80\x04\x95"},
		"MATLAB":           {"MATLAB 5.0 MAT-file, Platform", "MATLAB 7.3 MAT-file"},
		"HDF5":             {"\x89HDF\r\n\x1a\n"},
		"Feather":          {"ARROW1\x00\x00", "\xff\xff\xff\xff\x78\x00"},
		"SQLite":           {"SQLite format 3\x00"},
		"zip archive":      {zipped(t, "edges.csv", "0,1\n")},
		"tar archive":      {archive, gzipped(t, archive)},
		"bzip2":            {"BZh91AY&SY"},
		"xz":               {"\xfd7zXZ\x00"},
		"zstd":             {"\x28\xb5\x2f\xfd"},
		"JSON":             {`{"nodes": []}`, "[\n  {", "[[0, 1]]", "[0, 1]\n[1, 2]\n"},
		"GEXF":             {"<?xml version='1.0'?>\n<gexf xmlns=''>"},
		"web page":         {"<!DOCTYPE html>"},
		"it is GML":        {"graph [\n node", "Creator \"a\"\r\ngraph\r\n[\r\n"},
		"Pajek":            {"*Vertices 3\n", "% a\n*network b\n"},
		"DOT":              {"digraph G {\n", "/* a\nb */ strict graph \"\" {\n", "graph{a--b}"},
		"Harwell-Boeing":   {"title   key\n   5  1  1  3\nRUA   5  5  13  0\n(6I3) (13I3)\n"},
		"edgewise convert": {"PAR1\x15\x04", "<graphml>"},
		"neither text":     {"\x01\x00\x02"},
	} {
		for _, file := range files {
			_, err := matrixfile.Read[float32](strings.NewReader(file), coo.Options{})
			if !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60q gives %v, want %s", file, err, want)
			}
		}
	}
}

func TestArraysTellTheirKind(t *testing.T) {
	read := func(write func(io.Writer) error, options coo.Options) (matrixfile.File[float64], error) {
		return matrixfile.Read[float64](strings.NewReader(zipped(t, "a.npy", written(t, write))), options)
	}
	if f, err := read(func(w io.Writer) error { return npy.Write(w, []int32{1}, 1) }, coo.Options{}); err != nil || !f.Whole {
		t.Errorf("integers give %+v, %v", f, err)
	}
	if f, err := read(func(w io.Writer) error { return npy.Write(w, []float32{1}, 1) }, coo.Options{}); err != nil || f.Whole {
		t.Errorf("floats give %+v, %v", f, err)
	}
	word := func(w io.Writer) error { return npy.WriteWord(w, "cat") }
	if f, err := read(word, coo.Options{Words: true}); err != nil || f.Whole || !slices.Equal(f.Words, []string{"cat"}) {
		t.Errorf("a string gives %+v, %v", f, err)
	}
	if _, err := read(word, coo.Options{}); err == nil || !strings.Contains(err.Error(), "holds text") {
		t.Errorf("a string in place of numbers gives %v", err)
	}
}
