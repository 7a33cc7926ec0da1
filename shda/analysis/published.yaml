# Numbers from "Noise May Contain Transferable Knowledge" (arXiv 2502.13573), and from the logs in
# its authors' repositories, github.com/yyyaoyuan/SHDA (commit 2f51f69) and /STN.

# Table III. Classes, then δ: [the means' norm, the covariances' norm].
norms:
  6: {0.2: [12.62, 105.34], 0.4: [24.44, 210.32], 0.6: [36.16, 315.39], 0.8: [46.74, 420.53], 1.0: [60.43, 525.05]}
  10: {0.2: [19.45, 164.80], 0.4: [38.43, 330.82], 0.6: [57.24, 496.16], 0.8: [77.02, 661.60], 1.0: [95.54, 824.46]}

# Section VI-B1: across 60 steps, each the mean of 100 noise domains.
spearman:
  reuters_sp: {L_s: -0.9935, L_st: -0.9935}
  caltech_decaf6: {L_s: -0.88793, L_st: -0.87712}

# How many tasks the text counts. Study: [section, tasks].
tasks:
  permutation: [IV-A, 62]
  cross_dataset: [IV-B, 18]
  injection: [V-A, 12]
  noise_scale: [V-B1, 10]
  noise_count: [V-B2, 10]
  noise_width: [V-B3, 10]
  noise_distribution: [V-B4, 6]
  ktf: [VI-B1, 200]
  homogeneous: [VII-A, 34]

# Each dataset's label in the catalogue and, for a target, its labelled rows per class.
datasets:
  amazon_surf: [Amazon SURF]
  caltech_surf: [Caltech SURF]
  webcam_surf: [Webcam SURF]
  amazon_decaf6: [Amazon DeCAF6, 3]
  caltech_decaf6: [Caltech DeCAF6, 3]
  webcam_decaf6: [Webcam DeCAF6]
  nuswide_text: [NUS-WIDE text]
  imagenet_decaf6: [ImageNet DeCAF6, 3]
  reuters_sp: [Spanish Reuters, 5]

# Mean accuracies by source. SSAN's are [last epoch, best epoch].
# A noise source is named by its distribution, its rows per class and its width.
logs:
  - origin: The authors' JMEA_OI.csv
    method: jmea
    target: imagenet_decaf6
    note: &unnamed The log names no sources, so they follow the order of its script.
    accuracy: {amazon_surf: 77.99, caltech_surf: 77.58, webcam_surf: 79.57, amazon_decaf6: 76.9,
      caltech_decaf6: 80.06, webcam_decaf6: 79.34}
  - origin: The authors' JMEA_OT.csv
    method: jmea
    target: reuters_sp
    note: *unnamed
    accuracy: {amazon_surf: 67.76, caltech_surf: 67.94, webcam_surf: 68.0, amazon_decaf6: 68.08,
      caltech_decaf6: 68.33, webcam_decaf6: 68.38, nuswide_text: 68.44}
  - origin: The authors' SSAN logs
    method: ssan
    target: reuters_sp
    note: Their rate is constant, and ours falls at the end unless cooldown is 0.
    accuracy:
      amazon_surf: [60.02, 69.28]
      caltech_surf: [56.69, 63.95]
      webcam_surf: [58.92, 67.2]
      amazon_decaf6: [63.91, 66.46]
      caltech_decaf6: [59.96, 66.19]
      webcam_decaf6: [60.28, 67.31]
      gaussian 300 300: [59.85, 67.49]
      gaussian 400 300: [64.13, 67.07]
      gaussian 600 300: [64.18, 67.13]
      gaussian 700 300: [64.47, 67.15]
      gaussian 500 100: [63.01, 66.99]
      gaussian 500 200: [61.31, 67.37]
      gaussian 500 300: [60.25, 67.11]
      gaussian 500 400: [62.22, 68.8]
      gaussian 500 500: [62.06, 67.63]
      gaussian 100 300: [59.37, 65.1]
      uniform 100 300: [60.93, 64.3]
      laplace 100 300: [59.21, 63.55]
  - origin: The authors' earlier SSAN logs
    method: ssan
    target: reuters_sp
    unlike: These runs had a rate of 0.05, where the study's later runs and ours have 0.1.
    accuracy:
      amazon_surf: [65.88, 68.46]
      caltech_surf: [64.29, 68.38]
      webcam_surf: [64.62, 67.2]
      amazon_decaf6: [68.99, 69.53]
      caltech_decaf6: [67.25, 68.52]
      webcam_decaf6: [68.55, 69.21]
      nuswide_text: [67.79, 68.64]
  - origin: The README of the authors' STN
    method: stn
    target: amazon_decaf6
    trials: 20
    accuracy: {caltech_surf: 93.03, webcam_surf: 93.11}
