// CIRCL's FourQ as C functions: (output, private key) and (output, private key, peer).
package main

import "C"

import (
	"unsafe"

	"github.com/cloudflare/circl/dh/curve4q"
)

//export fourq_public
func fourq_public(out, key unsafe.Pointer) {
	curve4q.KeyGen((*curve4q.Key)(out), (*curve4q.Key)(key))
}

//export fourq_shared
func fourq_shared(out, key, peer unsafe.Pointer) {
	curve4q.Shared((*curve4q.Key)(out), (*curve4q.Key)(key), (*curve4q.Key)(peer))
}

func main() {}
