import { showSum } from './in-page.mjs';

showSum();
