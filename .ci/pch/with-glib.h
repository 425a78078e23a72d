/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Precompiled with -Db_pch=true. Reading these is most of the time that a file of lib/ takes. */
#include <gio/gio.h>
#include <math.h>
