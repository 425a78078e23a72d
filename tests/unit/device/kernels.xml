<gresources>
  <gresource prefix="/test"><file>kernels.cu</file></gresource>
</gresources>
