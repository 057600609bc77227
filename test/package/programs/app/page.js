'use client';

import { useEffect } from 'react';
import { showSum } from '../in-page.mjs';

export default function Page() {
  useEffect(() => {
    showSum();
  }, []);
  return <output />;
}
