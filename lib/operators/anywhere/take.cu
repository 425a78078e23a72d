/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for take. */

/* Read 1 has the places. ELEMENT is read 0 at `place`, which is within it whatever was given. */
STAGE (take)
{
  const PLACE_TYPE given = in1 (), held = given > 0 ? (given < LENGTH ? given : LENGTH) : 0;
  const int below = (int) held, place = min_int (below + (held - below >= 0.5f), LENGTH - 1);

  return ELEMENT * (given == given ? 1.0f : NAN);
}
