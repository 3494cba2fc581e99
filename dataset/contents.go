package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// What a file of a data folder holds, by its name.
const (
	edgesFile    = "edges"
	nodesFile    = "nodes"
	labelsFile   = "labels"
	splitFile    = "split"
	maskFile     = "mask"
	featuresFile = "features"
	graphFile    = "graph" // nodes and edges
	otherData    = "other"
)

// lastWords are those with which the name of a file says what it holds.
var lastWords = map[string]string{
	"edges": edgesFile, "edgelist": edgesFile, "relationships": edgesFile, "adj": edgesFile, "adjacency": edgesFile,
	"nodes": nodesFile, "vertices": nodesFile,
	"labels": labelsFile, "label": labelsFile, "y": labelsFile, "split": splitFile, "splits": splitFile, "mask": maskFile,
	"features": featuresFile, "feats": featuresFile, "feat": featuresFile, "x": featuresFile,
}

var (
	byExtension     = map[string]string{".cites": edgesFile, ".content": nodesFile, ".graphml": graphFile, ".edgelist": edgesFile, ".edges": edgesFile}
	dataExtensions  = strings.Fields(".csv .tsv .tab .txt .npy .npz .mtx .safetensors .parquet .xlsx .xls .ods .pt .pkl .h5 .feather")
	maybeExtensions = strings.Fields(".json .jsonl .dat .pickle .pth .mat .hdf5 .arrow") // data only where the name says what it holds
	otherExtensions = strings.Fields(".png .jpg .svg .pdf .md .py .ipynb .go .sh .log .bak .orig")
	aboutData       = strings.Fields("readme license licence citation notes requirements metrics checkpoint predictions predicted pred")

	// packed matches a name with a compression after its extension.
	packed = regexp.MustCompile(`(?i)^(.*)\.gz$|^(.*\..*)\.(?:zip|bz2|xz|zst)$`)
)

// splitName returns the words and the extension of a file's name, without any compression.
func splitName(name string) (words []string, extension string) {
	name = packed.ReplaceAllString(name, "$1$2")
	extension = filepath.Ext(name)
	return role.Words(strings.TrimSuffix(name, extension)), strings.ToLower(extension)
}

// holds returns what a file has by its name, or "" if that is no data.
func holds(name string) string {
	if whole := wholeName(name); whole != name && holds(whole) == featuresFile {
		return featuresFile
	}
	words, extension := splitName(name)
	has := func(known ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(known, w) })
	}
	last, isData := "", slices.Contains(dataExtensions, extension)
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	switch joined := strings.Join(words, ""); {
	case extension == "", slices.Contains(otherExtensions, extension), has(aboutData...), strings.ContainsAny(name, "~:"):
		return ""
	case byExtension[extension] != "":
		return byExtension[extension]
	case strings.HasSuffix(joined, "edgeindex"), strings.HasSuffix(joined, "edgelist"):
		return edgesFile
	case lastWords[last] != "" && (isData || len(words) == 1 || slices.Contains(maybeExtensions, extension)) && (lastWords[last] == edgesFile || !has("edge", "edges")):
		return lastWords[last]
	case isData:
		return otherData
	}
	return ""
}

// contents says which files of a data folder are read, and how.
type contents struct {
	description          // with every file that it leaves out filled in
	main        string   // the type of node that more and features are about
	more        []string // labels and splits, which are known by their names
	features    string   // likewise
	notes       []string
}

// The types of a folder that does not name them.
const (
	defaultNodeType = "node"
	defaultEdgeType = "edges"
)

// findContents reads any graph.yaml, and adds the files whose names say what they hold.
func findContents(f *folder) (*contents, error) {
	c := &contents{}
	described := cmp.Or(f.find(descriptionFile), f.find("graph.yml"))
	if described != "" {
		var err error
		if c.description, err = readDescription(described); err != nil {
			return nil, err
		}
	}
	if f.lone != "" && !slices.Contains(c.files(), f.lone) {
		c.description, described = description{}, "" // It is about the files beside this one.
	}
	files := c.unnamedFiles(f)
	for _, kind := range []string{edgesFile, nodesFile, labelsFile, splitFile, featuresFile} {
		if len(files[kind]) > 1 {
			return nil, errs.Argument("%s has %s; keep only one, or name the one to read in %s", f.dir, strings.Join(files[kind], " and "), descriptionFile)
		}
	}
	if err := c.fill(files); err != nil {
		return nil, errs.In(cmp.Or(described, f.dir), err)
	}
	unread := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(files))...)))
	switch {
	case unread == nil:
	case described != "":
		c.notes = append(c.notes, fmt.Sprintf("%s does not name these files, which are not read: %.60q", described, unread))
	default:
		return nil, fileio.Failure(fmt.Errorf("%s has %.60q, whose name does not say what it holds. Rename it as edges, nodes, labels, split or features, or move it. "+
			"To leave it unread, put %s", f.dir, unread[0], c.settling()))
	}
	return c, f.err
}

// unnamedFiles returns the data files that the description does not name, by what they hold.
func (c *contents) unnamedFiles(f *folder) map[string][]string {
	named, files := c.files(), map[string][]string{}
	for _, name := range f.names {
		kind := holds(name)
		if name == f.lone {
			kind = graphFile
		}
		if kind == "" || slices.Contains(named, name) && kind != graphFile || f.isLeftOver(name) {
			continue
		}
		samePieces := func(other string) bool { return pieceName.MatchString(other) && wholeName(other) == wholeName(name) }
		if samePieces(name) && slices.ContainsFunc(slices.Concat(named, files[featuresFile]), samePieces) {
			continue // One stands for all.
		}
		if kind == graphFile {
			files[edgesFile], kind = append(files[edgesFile], name), nodesFile
		}
		files[kind] = append(files[kind], name)
	}
	// Where the description has chosen, the others are only left over.
	leave := func(kind string) { files[otherData], files[kind] = append(files[otherData], files[kind]...), nil }
	for _, t := range c.Nodes {
		if t.File != "" {
			leave(nodesFile)
		}
		if t.Features != "" {
			leave(featuresFile)
		}
	}
	for _, t := range c.Edges {
		if t.File != "" {
			leave(edgesFile)
		}
	}
	files[otherData] = slices.DeleteFunc(files[otherData], func(name string) bool { return slices.Contains(named, name) })
	return files
}

// isLeftOver tells an archive that lies beside its content, and the empty file that a shell
// makes for a command's output before the command runs.
func (f *folder) isLeftOver(name string) bool {
	if content := packed.ReplaceAllString(name, "$2"); content != name && slices.Contains(f.names, content) {
		return true
	}
	info, err := os.Stat(filepath.Join(f.dir, name))
	return err == nil && info.Size() == 0 && !slices.Contains([]string{edgesFile, nodesFile, featuresFile}, holds(name))
}

// fill takes out of files those that it has a use for.
func (c *contents) fill(files map[string][]string) error {
	take := func(kind string) (name string) {
		name = strings.Join(files[kind], "")
		delete(files, kind)
		return name
	}
	if len(c.Nodes) == 0 {
		c.Nodes = map[string]nodeType{defaultNodeType: {}}
	}
	if len(c.Edges) == 0 {
		c.Edges = map[string]edgeType{defaultEdgeType: {}}
	}
	for _, name := range c.edgeTypes() {
		t := c.Edges[name]
		if t.File == "" {
			t.File = take(edgesFile)
		}
		if c.Edges[name] = t; t.File == "" {
			return errs.Argument("there is no file for the edges %q", name)
		}
	}
	if err := c.findMain(files); err != nil {
		return err
	}
	t := c.Nodes[c.main]
	for _, kind := range []string{nodesFile, labelsFile} {
		if t.File == "" {
			t.File = take(kind)
		}
	}
	c.more = slices.Concat(files[labelsFile], files[splitFile], files[maskFile])
	files[labelsFile], files[splitFile], files[maskFile] = nil, nil, nil
	c.Nodes[c.main], c.features = t, take(featuresFile)
	return nil
}

// findMain takes the only type of node, or the only one with files, or else the only one with a label.
func (c *contents) findMain(files map[string][]string) error {
	withFiles := c.nodesWhere(func(t nodeType) bool { return t.File != "" || t.Features != "" })
	labelled := c.nodesWhere(func(t nodeType) bool { return t.Label != nil })
	_, ends, err := c.columns(c.Edges[c.edgeTypes()[0]])
	if c.main = append(withFiles, ends[0])[0]; err != nil || len(c.Nodes) == 1 || len(withFiles) == 1 {
		return err
	}
	unclear := slices.Concat(files[nodesFile], files[featuresFile])
	if len(labelled) == 1 {
		c.main = labelled[0]
	} else {
		unclear = slices.Concat(unclear, files[labelsFile], files[splitFile], files[maskFile])
	}
	if unclear != nil {
		return errs.Argument("%s may be about any type of node: make it the file or the features of one, or if it has labels or a split, give that type alone a label", unclear[0])
	}
	return nil
}
