// Each ramp runs from dark to light.

export const INK = "#2a2036";
export const SHADOW = "#1c2a3c48";

export const GRASS = ["#478a4b", "#58a04f", "#6cb556", "#82c660", "#a4d872"];
export const EARTH = ["#7d5a43", "#b08a5c", "#cfa871", "#dcba82", "#ebd09c"];
export const WATER = ["#2f6fb0", "#3a86c4", "#4ea3d6", "#7cc8e6", "#d6f4f6"];
export const STONE = ["#4f5068", "#6f7288", "#9094a4", "#b2b5bd", "#d5d6d4"];
export const CRYPT = ["#171422", "#2b2840", "#413f5c", "#55557a", "#6f7096"];
export const WOOD = ["#4c2f2c", "#70452f", "#96623a", "#b9834a", "#d9a866"];
export const GOLD = ["#9a5a26", "#d18b2c", "#f2bd3f", "#ffe27a", "#fff8cf"];
export const FIRE = ["#a82c35", "#e2502f", "#f88c32", "#ffcf4d", "#fff6c4"];
export const MAGIC = ["#40288a", "#6244c8", "#8f72f0", "#8fd0ff", "#eafcff"];
export const RED = ["#6b2637", "#9a3539", "#c44d42", "#e0714f", "#f29d6e"];
export const BLUE = ["#2b3563", "#38508c", "#4671b0", "#6096cc", "#8fc0e2"];
export const TEAL = ["#1d4450", "#246466", "#31897c", "#4fae8f", "#88d2a6"];
export const OAK = ["#21503f", "#2c6e45", "#418f48", "#66b24f", "#9bd162"];
export const PINE = ["#173b3e", "#1e5348", "#2a6e50", "#3f8d58", "#68ae66"];
export const MAPLE = ["#7a3434", "#b04e30", "#db7932", "#f0a540", "#fad36a"];
export const CHERRY = ["#86406c", "#bb5f8a", "#e488a8", "#f7b2c4", "#ffe0e4"];
