// Prints the seconds that one Ed25519 signature and one verification take in Node, at best.
const crypto = require("node:crypto");

const pair = crypto.generateKeyPairSync("ed25519");
// Programs load their keys from files.
const privateKey = crypto.createPrivateKey(pair.privateKey.export({ type: "pkcs8", format: "pem" }));
const publicKey = crypto.createPublicKey(pair.publicKey.export({ type: "spki", format: "pem" }));
const messages = Array.from({ length: 16 }, () => crypto.randomBytes(32));
const signatures = messages.map((message) => crypto.sign(null, message, privateKey));

function best(operation) {
  const deadline = performance.now() + 1000 * Number(process.argv[2]);
  let least = Infinity;
  do {
    const start = performance.now();
    if (!messages.every(operation)) throw new Error("a signature was refused");
    least = Math.min(least, performance.now() - start);
  } while (performance.now() < deadline);
  return least / 1000 / messages.length;
}

console.log(
  best((message) => crypto.sign(null, message, privateKey)),
  best((message, i) => crypto.verify(null, message, publicKey, signatures[i])),
);
