// All that the benchmarks use of Node.
declare const process: { argv: string[] };
