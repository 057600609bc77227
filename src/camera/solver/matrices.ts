// The linear algebra library, for bundlers. The package's `#matrices` import gives Node `matrices-node.ts` instead.

import { CholeskyDecomposition, Matrix, QrDecomposition } from 'ml-matrix';

export const matrices = () => ({ CholeskyDecomposition, Matrix, QrDecomposition });
