package upstream

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"slices"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
	"golang.org/x/sync/errgroup"
	"lukechampine.com/blake3"
)

// algorithms returns one hash of each kind that people pin files with. The weak ones only recognise a leftover.
func algorithms() []hash.Hash {
	blake2b512, _ := blake2b.New512(nil) // these fail only for a bad key
	blake2b256, _ := blake2b.New256(nil)
	blake2s256, _ := blake2s.New256(nil)
	return []hash.Hash{
		md5.New(), sha1.New(), sha256.New224(), sha512.New384(), sha512.New(), sha512.New512_256(),
		sha3.New256(), sha3.New384(), sha3.New512(), blake2b512, blake2b256, blake2s256, blake3.New(32, nil),
	}
}

// Digests returns f's SHA-256, and its digests by the other algorithms that give one of the sizes in bytes.
func (f File) Digests(sizes []int) ([]string, error) {
	hashes := slices.DeleteFunc(algorithms(), func(h hash.Hash) bool { return !slices.Contains(sizes, h.Size()) })
	digests := make([]string, len(hashes))
	var group errgroup.Group
	for i, h := range hashes {
		group.Go(func() (err error) {
			digests[i], err = f.digest(h)
			return err
		})
	}
	err := group.Wait()
	return append(digests, f.SHA256), err
}

func (f File) digest(h hash.Hash) (string, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}
